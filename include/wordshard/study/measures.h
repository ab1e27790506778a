// A model's scores on the test items as they are, and on bootstrap samples of them, from which the
// report makes its intervals. All models get the same samples, so the values of any two pair up.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "wordshard/eval/evaluation.h"

namespace wordshard {

inline constexpr std::size_t kBootstrapSamples = 500;

struct Measure {
  // A report leads with the headlines. The papers' totals stand in its tables.
  enum class Role { kDetail, kPaper, kHeadline };

  std::string task;
  std::string dataset;
  std::string part;
  std::string metric;
  Role role = Role::kDetail;
  bool lower_is_better = false;
  std::size_t used = 0;
  std::size_t total = 0;
  std::size_t units = 0;       // How many things a sample draws.
  std::vector<double> values;  // On the items as they are, and then on each sample.
};

[[nodiscard]] std::vector<Measure> MeasuresOf(const Evaluation& evaluation, int threads);

// For each of the words that stability is measured on, its nearest words in one run.
using NeighborLists = std::vector<std::vector<WordId>>;
[[nodiscard]] NeighborLists NeighborsForStability(const Lexicon& lexicon, int threads);
// For each of two or more runs, the share of neighbours that it has in common with the others.
[[nodiscard]] std::vector<Measure> StabilityOf(std::span<const NeighborLists> runs, int threads);

}  // namespace wordshard
