// What the runs of one group agree on, once they are turned into one space.
#pragma once

#include <span>
#include <vector>

#include "wordshard/base/parallel.h"
#include "wordshard/compare/compare_options.h"
#include "wordshard/compare/shared_words.h"

namespace wordshard {

// Each has an entry for each shared word.
struct RunGroup {
  Matrix directions;           // The mean of the runs' vectors, at length 1.
  std::vector<double> noise;   // The mean cosine distance between two runs.
  std::vector<double> counts;  // Means. They are 0 for a file that gives none.
  std::vector<double> ranks;   // By frequency, which such a file's order is taken to follow.

  // `runs` are indices of the models.
  [[nodiscard]] static RunGroup Of(const SharedWords& shared, Interval runs, int threads);
};

// Throws if the runs are too few to show their noise. `group` names them for the user.
void CheckEnoughRuns(std::span<const NamedModel> runs, std::string_view group);
// Warns if the runs saw the same text. Returns whether they did.
bool WarnIfNotResampled(std::span<const NamedModel> runs);

// Those that the options name, or all.
[[nodiscard]] std::vector<WordId> WordsToList(const SharedWords& shared,
                                              const CompareOptions& options);
// The `count` nearest other rows to each of `words`, nearest first.
[[nodiscard]] std::vector<std::vector<WordId>> NearestWords(ConstMatrixView vectors,
                                                            std::span<const WordId> words,
                                                            std::size_t count, int threads);

[[nodiscard]] double Median(std::vector<double> values);

}  // namespace wordshard
