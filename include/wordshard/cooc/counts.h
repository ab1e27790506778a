// The non-zero cells of a block, as exact integers.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "wordshard/cooc/block_grid.h"
#include "wordshard/cooc/count_buffer.h"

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
  // With addresses set aside for a usual block, so that the threads seldom map memory.
  [[nodiscard]] static std::vector<CountSummer> ForEach(int threads, std::size_t block_size);

  void Add(std::span<const Count> counts);
  // Room for the caller to fill with that many more.
  [[nodiscard]] std::span<Count> Extend(std::size_t count);
  // Of all that was added since the last sum. It lasts until the next call.
  [[nodiscard]] std::span<const Count> Sum();
  // Sums pairs that come sorted by row, and nothing else. `out` has room for as many. Returns the
  // end of the sums.
  Count* Sum(std::span<const WordPair> pairs, Count* out);

 private:
  void SortByRow(std::size_t size);
  // The entries may lie at `out` too.
  template <class Entry>
  Count* SumRows(std::span<const Entry> entries, Count* out);
  Count* DrainRow(std::uint16_t row, Count* out);

  CountBuffer<Count> cells_;
  std::size_t added_ = 0;
  CountBuffer<Count> spare_;
  std::vector<std::size_t> row_starts_;
  // One dense row, which can list the few sums in use without a sort or a full scan.
  std::vector<std::uint64_t> sums_;
  std::vector<std::uint64_t> used_;        // A bit for each sum.
  std::vector<std::uint64_t> used_words_;  // A bit for each element of `used_`.
};

}  // namespace wordshard
