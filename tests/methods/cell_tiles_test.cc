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
    const Cell* next = cells.data();
    int parts = 0;
    const auto [grid, train] = tiles.Stage({.cells = {&arranged, 1}},
                                           [&](std::size_t /*layer*/, std::span<const Cell> part) {
                                             EXPECT_EQ(part.data(), next);
                                             next += part.size();
                                             ++parts;
                                             return LossSum{};
                                           });
    for (std::size_t tile = 0; tile < grid.size(); ++tile) train(grid.TileAt(tile), 0);
    EXPECT_EQ(next, cells.data() + cells.size());
    EXPECT_EQ(parts, rarity == 1000 ? 1 : 16);
  }
}

// As in a text, a few frequent columns have a cell in nearly every row.
TEST(CellTiles, GiveNoStripOfAZipfTextMuchMoreThanItsShare) {
  constexpr std::size_t kBlocks = 16;
  constexpr std::uint16_t kPlaces = 4000;
  std::vector<std::uint64_t> counts(kBlocks * kPlaces);
  for (std::size_t word = 0; word < counts.size(); ++word) counts[word] = 1'000'000 / (1 + word);
  Rng rng({1});
  std::vector<Cell> cells;
  for (std::uint16_t row = 0; row < 200; ++row) {
    for (std::uint16_t column = 0; column < kPlaces; ++column) {
      if (rng.Below(12 + column) < 12) cells.push_back({row, column, 1});
    }
  }
  const CellTiles tiles(BlockGrid(counts.size(), kPlaces), counts, 8, 1);
  tiles.Arrange({}, cells);
  const std::span<const Cell> arranged = cells;
  const auto [grid, train] = tiles.Stage({.cells = {&arranged, 1}}, [](std::size_t, auto part) {
    return LossSum{0, static_cast<double>(part.size())};
  });
  ASSERT_EQ(grid.columns, 6U);
  for (std::size_t strip = 0; strip < grid.columns; ++strip) {
    LossSum sum;
    for (std::size_t row = 0; row < grid.rows; ++row) sum += train({0, row, strip}, 0);
    EXPECT_LT(sum.terms / static_cast<double>(cells.size()), 0.25) << strip;
  }
}

}  // namespace
}  // namespace wordshard
