// How far the runs of one group agree on each word.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "wordshard/compare/compare_options.h"
#include "wordshard/compare/shared_words.h"

namespace wordshard {

// The share of a word's neighbours that two runs have in common, as a mean over all pairs of runs.
// Takes the word's neighbours in each of two or more runs.
[[nodiscard]] double SharedNeighbors(std::span<const std::vector<WordId>> lists);

struct RecurringNeighbor {
  std::string word;
  int runs = 0;  // In how many it is a neighbour.
};

struct WordStability {
  std::string word;
  double count = 0;
  double stability = 0;                      // SharedNeighbors.
  double noise = 0;                          // The mean cosine distance between two runs.
  std::vector<RecurringNeighbor> neighbors;  // The commonest first, and then the nearest.
};

// Means over the shared words from one place in the order of frequency to another, counted from 1.
struct StabilityBand {
  std::size_t first = 0;
  std::size_t last = 0;
  double stability = 0;
  double noise = 0;
};

struct Stability {
  std::size_t runs = 0;
  std::size_t neighbors = 0;
  std::size_t shared_words = 0;
  std::size_t left_out = 0;
  std::vector<StabilityBand> bands;  // None if the options name words.
  std::vector<WordStability> words;  // The least stable first.

  [[nodiscard]] static Stability Of(std::span<const NamedModel> runs, const CompareOptions& options,
                                    int threads);
  [[nodiscard]] std::string Text() const;
  [[nodiscard]] std::string Json() const;
};

}  // namespace wordshard
