// How often the best answer to "a is to b as c is to ?" is the expected one.
#pragma once

#include <string>
#include <vector>

#include "wordshard/eval/lexicon.h"
#include "wordshard/eval/test_sets.h"

namespace wordshard {

struct AnalogyTally {
  std::string name;
  std::size_t total = 0;
  std::vector<bool> answers;     // For each question asked: whether it was right.
  std::vector<WordId> expected;  // For each question asked: its first right answer.

  [[nodiscard]] bool syntactic() const;  // Named "gram...", or as BATS's I01 and D01.
  [[nodiscard]] std::size_t used() const { return answers.size(); }
  [[nodiscard]] std::size_t correct() const;
  [[nodiscard]] double accuracy() const;
};

struct AnalogyResult {
  std::string name;
  std::vector<AnalogyTally> sections;
  std::size_t case_misses = 0;

  enum class Part { kAll, kSemantic, kSyntactic };
  // The part's questions pooled, which gives the micro average.
  [[nodiscard]] AnalogyTally Pooled(Part part) const;
  // The mean accuracy of the part's sections in which a question was asked.
  [[nodiscard]] double Macro(Part part) const;
};

// Every word is a candidate but a, b and c. A question is asked if those three have vectors and its
// answer is in the vocabulary.
[[nodiscard]] AnalogyResult ScoreAnalogies(const Lexicon& lexicon, const AnalogySet& set,
                                           AnalogyRule rule, int threads);

}  // namespace wordshard
