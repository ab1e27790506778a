// How well cosines follow people's ratings of word pairs.
#pragma once

#include <string>
#include <vector>

#include "wordshard/eval/lexicon.h"
#include "wordshard/eval/test_sets.h"

namespace wordshard {

// Here and in the other results, a score that nothing defines is NaN.
struct SimilarityResult {
  std::string name;
  std::size_t total = 0;
  std::size_t case_misses = 0;  // Pairs that folding case would have covered.
  // For each pair whose words both have vectors.
  std::vector<double> ratings;
  std::vector<double> cosines;
  std::vector<std::uint64_t> pair_keys;  // The same for the same two words, in any set and order.
  double spearman = 0;
  double pearson = 0;
};

[[nodiscard]] SimilarityResult ScoreSimilarity(const Lexicon& lexicon, const SimilaritySet& set);

}  // namespace wordshard
