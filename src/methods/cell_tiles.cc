#include "wordshard/methods/cell_tiles.h"

#include <algorithm>

#include "wordshard/base/grouping.h"
#include "wordshard/base/random.h"
#include "wordshard/kernels/glove_steps.h"

namespace wordshard {
namespace {

TileGrid TilesFor(const BlockGrid& grid, std::size_t dim) {
  constexpr std::size_t kStripBytes = 832 << 10;  // A strip of columns stays in a 1 MiB L2 cache.
  constexpr std::size_t kStripsInAll = 96;        // Over all row blocks: work for about 64 threads.
  constexpr std::size_t kFewestWords = 128;       // On a tile's side.
  const std::size_t most = DivideRoundingUp(grid.widest(), kFewestWords);
  const std::size_t for_cache = DivideRoundingUp(Matrix::Bytes(grid.widest(), dim), kStripBytes);
  const std::size_t for_threads = DivideRoundingUp(kStripsInAll, grid.blocks());
  // The blocks of a large vocabulary have few cells, and are many, so they are cut less.
  return {.rows = std::min(most, std::max<std::size_t>(2 * for_threads, 4)),
          .columns = std::min(most, std::max<std::size_t>({for_cache, for_threads, 4}))};
}

// Each row's cells are shuffled but stay together, so that the row stays in the L1 cache. Parts of
// the tile then take turns, so that neighbours seldom share a row.
void ArrangeTile(std::span<Cell> by_row, Rng& rng, std::span<Cell> tile) {
  for (std::size_t begin = 0, end = 0; begin < by_row.size(); begin = end) {
    while (end < by_row.size() && by_row[end].row == by_row[begin].row) ++end;
    Shuffle(by_row.subspan(begin, end - begin), rng);
  }
  const std::size_t part = tile.size() / kGloveGroupCells;
  for (std::size_t i = 0; i < tile.size(); ++i) {
    const std::size_t turn = i / kGloveGroupCells;
    tile[i] = by_row[turn < part ? i % kGloveGroupCells * part + turn : i];
  }
}

}  // namespace

CellTiles::CellTiles(const BlockGrid& grid, std::size_t dim, std::uint64_t seed)
    : tiles_(TilesFor(grid, dim)), seed_(seed) {
  for (std::size_t place = 0; place < grid.widest(); ++place) {
    of_row_.push_back(static_cast<std::uint32_t>(tiles_.NumberOf({.row = place % tiles_.rows})));
    of_column_.push_back(
        static_cast<std::uint32_t>(tiles_.NumberOf({.column = place % tiles_.columns})));
  }
}

void CellTiles::Arrange(BlockName name, std::vector<Cell>& cells) const {
  Rng rng({seed_, StableHash("order"), name.row, name.column, name.layer});
  std::vector<Cell> by_row;
  std::size_t begin = 0;
  for (const std::size_t end :
       GroupBy(cells, tiles_.size(), [&](Cell cell) { return NumberOf(cell); })) {
    const std::span<Cell> tile = std::span(cells).subspan(begin, end - begin);
    by_row.assign(tile.begin(), tile.end());
    ArrangeTile(by_row, rng, tile);
    begin = end;
  }
}

std::span<const Cell> CellTiles::CellsOf(Tile tile, std::span<const Cell> arranged) const {
  return std::ranges::equal_range(arranged, tiles_.NumberOf({0, tile.row, tile.column}), {},
                                  [&](Cell cell) { return NumberOf(cell); });
}

}  // namespace wordshard
