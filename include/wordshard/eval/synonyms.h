// Gerth's synonym test: are a word's rated partners among its nearest words, and in their order?
#pragma once

#include <span>
#include <string>
#include <vector>

#include "wordshard/eval/lexicon.h"
#include "wordshard/eval/test_sets.h"

namespace wordshard {

struct GoldList {
  std::string target;
  std::vector<std::string> partners;  // Highest rated first.
};

// Groups pairs by their first word, with case folded. Self-pairs are dropped, the ratings of a
// repeated pair are averaged, and equal ratings keep the file's order.
[[nodiscard]] std::vector<GoldList> GoldLists(const SimilaritySet& set);

struct SynonymTarget {
  GoldList gold;
  std::vector<std::size_t> found_at;  // For each partner: its place from 1, or 0 for a miss.
};

// A hit's difference is between its two places; a miss's is `top`.
struct SynonymResult {
  std::string name;
  std::size_t top = 0;
  std::size_t total = 0;               // Targets, known or not.
  std::vector<SynonymTarget> targets;  // The known ones.

  struct Scores {
    std::size_t hits = 0;
    std::size_t pairs = 0;
    double recall = 0;
    double average_rank = 0;            // The mean over targets of their mean difference.
    double average_rank_with_hit = 0;   // The same, over targets that have a hit.
    double average_rank_hits_only = 0;  // The mean difference of all hits.
  };
  [[nodiscard]] Scores Score() const;
  // The sets' targets together; one that is in two sets counts twice.
  [[nodiscard]] static SynonymResult Pooled(std::span<const SynonymResult> results);
};

[[nodiscard]] SynonymResult FindSynonyms(const Lexicon& lexicon, const SimilaritySet& set,
                                         std::size_t top, int threads);

}  // namespace wordshard
