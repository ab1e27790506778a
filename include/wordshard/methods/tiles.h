// A block's work in parts that threads can share without changing its result.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "wordshard/kernels/loss_sum.h"

namespace wordshard {

struct Tile {
  std::size_t layer = 0;
  std::size_t row = 0;
  std::size_t column = 0;
};

// A tile starts after the one above it and the one to its left, in its layer. So whatever belongs
// to a row or a column of tiles meets them one at a time, and always in one order.
struct TileGrid {
  std::size_t layers = 1;
  std::size_t rows = 1;
  std::size_t columns = 1;

  [[nodiscard]] std::size_t size() const { return layers * rows * columns; }
  [[nodiscard]] std::size_t NumberOf(Tile tile) const {
    return (tile.layer * columns + tile.column) * rows + tile.row;
  }
  [[nodiscard]] Tile TileAt(std::size_t number) const {
    return {number / rows / columns, number % rows, number / rows % columns};
  }
  // How many threads the tiles keep busy, on average.
  [[nodiscard]] double width() const {
    return static_cast<double>(size()) / static_cast<double>(rows + columns - 1);
  }
};

struct TileStage {
  TileGrid grid;
  std::function<LossSum(Tile, int thread)> train;
};
// Each starts once all of the one before it is done. None is empty.
using TileStages = std::vector<TileStage>;

}  // namespace wordshard
