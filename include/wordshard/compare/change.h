// Which words differ between two groups of runs by more than chance. docs/comparing.md has the
// method.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "wordshard/compare/compare_options.h"
#include "wordshard/compare/shared_words.h"

namespace wordshard {

struct WordChange {
  std::string word;
  double count = 0;
  double against_count = 0;
  // Cosine distances: between the groups' mean vectors, between two runs of one group, and the
  // usual change of words of this noise and frequency.
  double change = 0;
  double noise = 0;
  double expected = 0;
  double score = 0;  // Standard normal, for an unchanged word.
  double q_value = 1;
  bool changed = false;
  std::vector<std::string> neighbors;
  std::vector<std::string> against_neighbors;
};

struct Change {
  std::size_t runs = 0;
  std::size_t against_runs = 0;
  std::size_t shared_words = 0;
  std::size_t left_out = 0;
  double fdr = 0;
  std::size_t changed_words = 0;
  double median_change = 0;
  double median_noise = 0;
  std::vector<WordChange> words;  // The highest score first.

  [[nodiscard]] static Change Between(std::span<const NamedModel> runs,
                                      std::span<const NamedModel> against,
                                      const CompareOptions& options, int threads);
  [[nodiscard]] std::string Text() const;
  [[nodiscard]] std::string Json() const;
};

}  // namespace wordshard
