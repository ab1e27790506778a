// For each word, the matrix rows that stand for it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wordshard/kernels/window_steps.h"
#include "wordshard/model/subwords.h"
#include "wordshard/text/vocabulary.h"

namespace wordshard {

template <class Row>
class BasicRowLists {
 public:
  [[nodiscard]] std::span<const Row> operator[](WordId word) const {
    return {rows_.data() + starts_[word], rows_.data() + starts_[word + 1]};
  }
  [[nodiscard]] std::span<Row> operator[](WordId word) {
    return {rows_.data() + starts_[word], rows_.data() + starts_[word + 1]};
  }
  [[nodiscard]] std::uint64_t bytes() const { return rows_.size() * sizeof(Row); }
  BasicRowLists() = default;
  // Lists of these sizes, for any threads to fill.
  explicit BasicRowLists(std::span<const std::uint32_t> sizes) {
    for (const std::uint32_t size : sizes) starts_.push_back(starts_.back() + size);
    rows_.resize(starts_.back());
  }
  // Or they are built in order: add a word's rows, then end its list.
  void Add(Row row) { rows_.push_back(row); }
  void EndList() { starts_.push_back(rows_.size()); }

 private:
  std::vector<std::size_t> starts_ = {0};
  std::vector<Row> rows_;
};

using RowLists = BasicRowLists<std::uint32_t>;
using InputLists = BasicRowLists<InputRow>;

// The inner nodes above each word in a Huffman tree, the root last, with kPositive on those that
// are left by their first branch. Nodes are numbered as they are made. Needs two words or more.
[[nodiscard]] RowLists HuffmanPaths(std::span<const std::uint64_t> counts);

// The rows of the input matrix. Files hold the words' rows and then the buckets', in the order of
// the index. In memory the buckets are sorted by use, which puts the busy ones, and those of one
// rare word, in few pages.
struct InputLayout {
  InputLayout(const Vocabulary& vocabulary, NgramRule rule, int threads);

  BucketIndex index;                       // The buckets that the vocabulary hashes to.
  InputLists lists;                        // Each word's own row, and then its n-grams'.
  std::vector<std::uint32_t> stored_rows;  // For each row in memory, its row in a file.
  std::vector<std::uint32_t> memory_rows;  // The reverse.
};

}  // namespace wordshard
