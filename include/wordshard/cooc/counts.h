// The non-zero cells of a block, as exact integers.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "wordshard/cooc/block_grid.h"

namespace wordshard {

#pragma pack(push, 4)
struct Count {
  std::uint16_t row = 0;  // Both are places within their blocks.
  std::uint16_t column = 0;
  std::uint64_t value = 0;
  bool operator==(const Count&) const = default;
};
#pragma pack(pop)

// One occurrence of two words in a window.
struct WordPair {
  std::uint16_t row = 0;
  std::uint16_t column = 0;
  std::uint32_t value = 0;
};

// Gets a block's counts, sorted by row and column. They last only for the call.
using TakeCounts = std::function<void(BlockName, std::span<const Count>)>;

// Sorts a block's cells by row and then column, and adds repeats together. It throws on overflow.
// Use one for each thread, which then keeps its buffers from block to block.
class alignas(64) CountSummer {
 public:
  explicit CountSummer(std::size_t block_size);

  void Add(std::span<const Count> counts);
  // Room for the caller to fill with that many more.
  [[nodiscard]] std::span<Count> Extend(std::size_t count);
  // Of all that was added since the last sum. It lasts until the next call.
  [[nodiscard]] std::span<const Count> Sum();
  // The same for pairs that come sorted by row, with nothing else added.
  [[nodiscard]] std::span<const Count> Sum(std::span<const WordPair> pairs);

 private:
  void SortByRow(std::size_t size);
  // The sums go to the front of `cells_`, where the entries may be too.
  template <class Entry>
  std::span<const Count> SumRows(std::span<const Entry> entries);
  Count* DrainRow(std::uint16_t row, Count* out);

  std::vector<Count> cells_;
  std::size_t added_ = 0;
  std::vector<Count> spare_;
  std::vector<std::size_t> row_starts_;
  // One dense row, which can list the few sums in use without a sort or a full scan.
  std::vector<std::uint64_t> sums_;
  std::vector<std::uint64_t> used_;        // A bit for each sum.
  std::vector<std::uint64_t> used_words_;  // A bit for each element of `used_`.
};

}  // namespace wordshard
