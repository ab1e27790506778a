// The order in which a block's cells are trained one by one, and how threads share them.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "wordshard/cooc/block_grid.h"
#include "wordshard/kernels/cell.h"
#include "wordshard/methods/block_method.h"

namespace wordshard {

// Rows are dealt to the tiles in turn, and columns in strips, so that tiles are about equally
// heavy. They depend only on the vocabulary, the grid and the dimension, so the order is the same
// on any machine.
class CellTiles {
 public:
  // `counts` are the words'.
  CellTiles(const BlockGrid& grid, std::span<const std::uint64_t> counts, std::size_t dim,
            std::uint64_t seed);

  [[nodiscard]] TileGrid grid(std::size_t layers = 1) const {
    return {layers, tiles_.rows, tiles_.columns};
  }
  // The cells come by row.
  void Arrange(BlockName name, std::vector<Cell>& cells) const;
  // Its tiles pass the block's arranged cells in parts, which have the effect of all in turn.
  using TrainCells = std::function<LossSum(std::size_t layer, std::span<const Cell>)>;
  [[nodiscard]] TileStage Stage(const BlockTask& task, TrainCells train) const;

  // What so many cells of one layer take on one core.
  [[nodiscard]] static double Seconds(const BlockGrid& grid, std::size_t dim, double cells);

 private:
  [[nodiscard]] std::size_t NumberOf(Cell cell) const {
    return of_row_[cell.row] + of_column_[cell.column];
  }
  // And the end of the last.
  [[nodiscard]] std::vector<std::size_t> StartsOfTiles(std::span<const Cell> cells) const;

  TileGrid tiles_;
  std::uint64_t seed_;
  std::vector<std::uint32_t> of_row_;
  std::vector<std::uint32_t> of_column_;
};

}  // namespace wordshard
