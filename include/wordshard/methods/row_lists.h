// For each word, the matrix rows that stand for it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wordshard/model/subwords.h"
#include "wordshard/text/vocabulary.h"

namespace wordshard {

class RowLists {
 public:
  [[nodiscard]] std::span<const std::uint32_t> operator[](WordId word) const {
    return {rows_.data() + starts_[word], rows_.data() + starts_[word + 1]};
  }
  // Lists are built in order: add a word's rows, then end its list.
  void Add(std::uint32_t row) { rows_.push_back(row); }
  void EndList() { starts_.push_back(rows_.size()); }

 private:
  std::vector<std::size_t> starts_ = {0};
  std::vector<std::uint32_t> rows_;
};

// The inner nodes above each word in a Huffman tree, the root last, with kPositive on those that
// are left by their first branch. Nodes are numbered as they are made. Needs two words or more.
[[nodiscard]] RowLists HuffmanPaths(std::span<const std::uint64_t> counts);

// The buckets that the vocabulary hashes to.
[[nodiscard]] BucketIndex BucketsInUse(const Vocabulary& vocabulary, NgramRule rule);
// Each word's own row, then its n-grams', which are numbered after all the words.
[[nodiscard]] RowLists InputRows(const Vocabulary& vocabulary, const BucketIndex& index);

}  // namespace wordshard
