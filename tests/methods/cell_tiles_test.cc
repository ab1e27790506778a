#include "wordshard/methods/cell_tiles.h"

#include <gtest/gtest.h>

#include "wordshard/base/random.h"

namespace wordshard {
namespace {

TEST(CellTiles, PassEveryCellOnceInItsOrderAndCutOnlyAFullBlock) {
  constexpr std::uint16_t kWords = 500;
  const CellTiles tiles(BlockGrid(kWords, kWords), std::vector<std::uint64_t>(kWords, 9), 8, 1);
  for (const std::uint32_t rarity : {1000, 20}) {
    Rng rng({rarity});
    std::vector<Cell> cells;
    for (std::uint16_t row = 0; row < kWords; ++row) {
      for (std::uint16_t column = 0; column < kWords; ++column) {
        if (rng.Below(rarity) == 0) cells.push_back({row, column, 1});
      }
    }
    tiles.Arrange({}, cells);
    const std::span<const Cell> arranged = cells;
    const auto in_turn = [](TileGrid grid, const TrainTile& train) {
      for (std::size_t tile = 0; tile < grid.size(); ++tile) train(grid.TileAt(tile), 0);
      return LossSum{};
    };
    const Cell* next = cells.data();
    int parts = 0;
    tiles.Train({.cells = {&arranged, 1}, .run = in_turn},
                [&](std::size_t /*layer*/, std::span<const Cell> part) {
                  EXPECT_EQ(part.data(), next);
                  next += part.size();
                  ++parts;
                  return LossSum{};
                });
    EXPECT_EQ(next, cells.data() + cells.size());
    EXPECT_EQ(parts, rarity == 1000 ? 1 : 16);
  }
}

}  // namespace
}  // namespace wordshard
