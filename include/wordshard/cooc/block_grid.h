// How words are dealt into the blocks of the co-occurrence matrix.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "wordshard/base/parallel.h"
#include "wordshard/text/word_table.h"

namespace wordshard {

// Word i is in block i mod B, so that blocks are equally heavy.
class BlockGrid {
 public:
  // Every pair of blocks has its own bookkeeping, which limits their number.
  static constexpr std::size_t kMostBlocks = 2048;

  BlockGrid(std::size_t words, std::size_t block_size);

  [[nodiscard]] std::size_t words() const { return words_; }
  [[nodiscard]] std::size_t blocks() const { return blocks_; }
  [[nodiscard]] std::size_t SizeOf(std::size_t block) const {
    return DivideRoundingUp(words_ - block, blocks_);
  }
  [[nodiscard]] std::size_t widest() const { return SizeOf(0); }
  [[nodiscard]] int place_bits() const { return static_cast<int>(std::bit_width(widest() - 1)); }

  [[nodiscard]] std::size_t BlockOf(WordId word) const { return word % blocks_; }
  [[nodiscard]] std::uint16_t PlaceOf(WordId word) const {
    return static_cast<std::uint16_t>(word / blocks_);
  }
  [[nodiscard]] WordId WordAt(std::size_t block, std::size_t place) const {
    return static_cast<WordId>(place * blocks_ + block);
  }

 private:
  std::size_t words_;
  std::size_t blocks_;
};

// One block of one layer.
struct BlockName {
  std::size_t row = 0;
  std::size_t column = 0;
  std::size_t layer = 0;
};

// Numbers the blocks of all layers. Those of one row block are consecutive.
class BlockNumbers {
 public:
  BlockNumbers(const BlockGrid& grid, std::size_t layers)
      : blocks_(grid.blocks()), layers_(layers) {}

  [[nodiscard]] std::size_t in_row() const { return layers_ * blocks_; }
  [[nodiscard]] std::size_t size() const { return blocks_ * in_row(); }
  [[nodiscard]] std::size_t Of(BlockName name) const {
    return name.row * in_row() + name.layer * blocks_ + name.column;
  }
  [[nodiscard]] BlockName NameOf(std::size_t number) const {
    return {number / in_row(), number % blocks_, number % in_row() / blocks_};
  }

 private:
  std::size_t blocks_;
  std::size_t layers_;
};

}  // namespace wordshard
