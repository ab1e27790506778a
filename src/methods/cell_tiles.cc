#include "wordshard/methods/cell_tiles.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "wordshard/base/grouping.h"
#include "wordshard/base/random.h"
#include "wordshard/kernels/glove_steps.h"

namespace wordshard {
namespace {

// The blocks of a large vocabulary have few cells, and are many, so they are cut less.
std::size_t PartsOf(const BlockGrid& grid, std::size_t in_all_row_blocks) {
  constexpr std::size_t kFewestWords = 128;
  return std::min(DivideRoundingUp(grid.widest(), kFewestWords),
                  std::max<std::size_t>(DivideRoundingUp(in_all_row_blocks, grid.blocks()), 4));
}

// About how many cells the words before each place of a block have. A word's cells grow more slowly
// than its count, and cannot outnumber the words. Square roots give the same bits on any CPU.
std::vector<double> CellsBefore(const BlockGrid& grid, std::span<const std::uint64_t> counts) {
  constexpr double kCellsOfOneToken = 16;
  std::vector<double> before = {0};
  for (std::size_t place = 0; place < grid.widest(); ++place) {
    const double root = std::sqrt(static_cast<double>(counts[grid.WordAt(0, place)] + 1));
    const double unbounded = kCellsOfOneToken * root * std::sqrt(root);
    before.push_back(before.back() + 1 / (1 / unbounded + 1 / static_cast<double>(counts.size())));
  }
  return before;
}

// Strips of columns, the rarest words first: ending on the frequent ones gives better vectors.
// A strip's tiles take turns, so the one with the most cells sets a block's pace.
std::vector<Interval> StripsOf(const BlockGrid& grid, std::span<const std::uint64_t> counts,
                               std::size_t dim) {
  constexpr std::size_t kStripBytes = 1 << 20;  // An L2 cache.
  const std::size_t parts = PartsOf(grid, 96);
  const std::vector<double> before = CellsBefore(grid, counts);
  const auto edge = [&](std::size_t part) -> std::size_t {
    const double share = static_cast<double>(part) / static_cast<double>(parts);
    return std::ranges::lower_bound(before, share * before.back()) - before.begin();
  };
  std::vector<Interval> strips;
  for (std::size_t part = parts; part-- > 0;) {
    const std::size_t width = edge(part + 1) - edge(part);
    const std::size_t pieces = DivideRoundingUp(Matrix::Bytes(width, dim), kStripBytes);
    for (std::size_t piece = pieces; piece-- > 0;) {
      const Interval share = EvenShare(width, piece, pieces);
      strips.push_back({edge(part) + share.begin, edge(part) + share.end});
    }
  }
  return strips;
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

CellTiles::CellTiles(const BlockGrid& grid, std::span<const std::uint64_t> counts, std::size_t dim,
                     std::uint64_t seed)
    : seed_(seed), of_row_(grid.widest()), of_column_(grid.widest()) {
  const std::vector<Interval> strips = StripsOf(grid, counts, dim);
  tiles_ = {.rows = PartsOf(grid, 192), .columns = strips.size()};  // Work for 64 threads or more.
  for (std::size_t strip = 0; strip < strips.size(); ++strip) {
    for (std::size_t place = strips[strip].begin; place < strips[strip].end; ++place) {
      of_row_[place] = static_cast<std::uint32_t>(tiles_.NumberOf({.row = place % tiles_.rows}));
      of_column_[place] = static_cast<std::uint32_t>(tiles_.NumberOf({.column = strip}));
    }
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

TileStage CellTiles::Stage(const BlockTask& task, TrainCells train) const {
  // Finding their tiles would cost more than it gains.
  constexpr std::size_t kFewestToShare = 2048;
  const auto layers = task.cells;
  if (layers[0].size() < kFewestToShare) {
    return {{.layers = layers.size()}, [layers, train = std::move(train)](Tile tile, int) {
              return train(tile.layer, layers[tile.layer]);
            }};
  }
  std::vector<std::vector<std::size_t>> starts;
  for (const std::span<const Cell> cells : layers) starts.push_back(StartsOfTiles(cells));
  return {grid(layers.size()),
          [this, layers, starts = std::move(starts), train = std::move(train)](Tile tile, int) {
            const std::size_t* const start =
                &starts[tile.layer][tiles_.NumberOf({0, tile.row, tile.column})];
            return train(tile.layer, layers[tile.layer].first(start[1]).subspan(start[0]));
          }};
}

// A row also comes from memory once for each block that it has a cell in.
double CellTiles::Seconds(const BlockGrid& grid, std::size_t dim, double cells) {
  const auto width = static_cast<double>(PaddedWidth(dim));
  const double fetches = std::min(2 * cells, 2 * static_cast<double>(grid.words() * grid.blocks()));
  return 1e-9 * (cells * (6.5 + 0.05 * width) + fetches * 0.3 * width);
}

// The binary searches go in step, so that they wait for memory together.
std::vector<std::size_t> CellTiles::StartsOfTiles(std::span<const Cell> cells) const {
  std::vector<std::size_t> starts(tiles_.size() + 1);
  for (std::size_t step = std::bit_floor(cells.size()); step > 0; step /= 2) {
    for (std::size_t tile = 0; tile < starts.size(); ++tile) {
      const std::size_t next = std::min(starts[tile] + step, cells.size());
      starts[tile] += (next - starts[tile]) * std::size_t{NumberOf(cells[next - 1]) < tile};
    }
  }
  return starts;
}

}  // namespace wordshard
