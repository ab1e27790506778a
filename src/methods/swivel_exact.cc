// Swivel as published: one AdaGrad step on the gradient of every pair in a block.
#include <algorithm>
#include <deque>

#include "methods/swivel_method.h"
#include "methods/swivel_products.h"
#include "wordshard/base/grouping.h"

namespace wordshard {
namespace {

constexpr float kLossScale = 1.0F / 4096;  // The reference's, at any block size.
// A tile's errors stay in the cache between the products.
constexpr std::size_t kTileRows = 512;
constexpr std::size_t kTileColumns = 528;  // Rows 2 KiB apart would share two cache sets.

TileGrid TilesOf(std::size_t rows, std::size_t columns) {
  return {1, DivideRoundingUp(rows, kTileRows), DivideRoundingUp(columns, kTileColumns)};
}

class ExactSwivel : public SwivelMethod {
 public:
  ExactSwivel(const MethodOptions& options, const Vocabulary& vocabulary, Start start)
      : SwivelMethod(options, vocabulary, start), tiles_(TilesOf(grid.widest(), grid.widest())) {
    parameters = {{"vectors", dim()}, {"sums", dim()}};
    thread_bytes =
        3 * Matrix::Bytes(grid.widest(), dim()) + 2 * Matrix::Bytes(kTileRows, kTileColumns);
    threads_per_block = tiles_.width();
  }

  void SetThreads(int threads) override {
    while (std::ssize(threads_) < threads)
      threads_.emplace_back(options().Of<SwivelOptions>().precision, tiles_);
  }

  double EpochSeconds(double /*cells*/) const override {
    const auto words = static_cast<double>(grid.words());
    return static_cast<double>(repeats()) * words * words * 1e-9 *
           (0.9 + 0.012 * static_cast<double>(dim()));
  }

 private:
  // The words of one row or column of tiles.
  struct Strip {
    Matrix gradients;
    std::vector<Bfloat16> packed;
    Factor vectors;
  };
  struct Thread {
    Thread(SwivelOptions::Precision precision, TileGrid tiles)
        : products(precision), rows(tiles.rows), columns(tiles.columns) {}
    TileProducts products;
    std::vector<Strip> rows;  // Of the block in the slot of this number.
    std::vector<Strip> columns;
  };

  [[nodiscard]] std::size_t NumberOf(Cell cell) const {
    return tiles_.NumberOf({0, cell.row / kTileRows, cell.column / kTileColumns});
  }

  void Order(BlockName /*name*/, std::vector<Cell>& cells) const override {
    GroupBy(cells, tiles_.size(), [&](Cell cell) { return NumberOf(cell); });
  }

  void StartSums(WordId /*word*/, float sum, std::span<float> sums) const override {
    std::ranges::fill(sums, sum);
  }

  TileStages Step(const BlockTask& task, std::size_t /*repeat*/) override {
    const TileGrid tiles = TilesOf(task.rows[kVectors].rows(), task.columns[kVectors].rows());
    return {{tiles, [this, &task, tiles](Tile tile, int thread) {
               return LossSum{TrainTile(task, tiles, tile, threads_[thread].products)};
             }}};
  }

  // Both gradients come from the old values, as a strip changes only after its last tile.
  double TrainTile(const BlockTask& task, TileGrid tiles, Tile tile, TileProducts& products) {
    const std::size_t top = tile.row * kTileRows;
    const std::size_t left = tile.column * kTileColumns;
    const std::size_t height = std::min(kTileRows, task.rows[kVectors].rows() - top);
    const std::size_t width = std::min(kTileColumns, task.columns[kVectors].rows() - left);
    const auto begin = [&](Strip& strip, ConstMatrixView vectors) {
      if (strip.gradients.rows() < vectors.rows()) strip.gradients = Matrix(vectors.rows(), dim());
      strip.vectors = products.Prepare(vectors, strip.packed);
    };
    const auto end = [&](MatrixView gradients, BlockParameters side, std::size_t first) {
      AddPenalty(side[kVectors].Slice(first, gradients.rows()), grid.blocks(), gradients);
      AdaGradStep(gradients, kLossScale, static_cast<float>(options().common.learning_rate),
                  side[kVectors].Slice(first, gradients.rows()),
                  side[kSums].Slice(first, gradients.rows()));
    };
    Strip& rows = threads_[task.slot].rows[tile.row];
    Strip& columns = threads_[task.slot].columns[tile.column];
    if (tile.column == 0) begin(rows, task.rows[kVectors].Slice(top, height));
    if (tile.row == 0) begin(columns, task.columns[kVectors].Slice(left, width));

    const SwivelOptions& swivel = options().Of<SwivelOptions>();
    double loss = 0;
    const Factor errors = products.Errors(
        {.products = products.Of(rows.vectors, columns.vectors),
         .first_row = top,
         .first_column = left,
         .cells = std::ranges::equal_range(task.cells[0], tiles_.NumberOf(tile), {},
                                           [&](Cell cell) { return NumberOf(cell); }),
         .row_offsets = &OffsetsOf(task.name.row)[top],
         .column_offsets = &OffsetsOf(task.name.column)[left],
         .confidence_base = static_cast<float>(swivel.confidence_base),
         .confidence_scale = static_cast<float>(swivel.confidence_scale),
         .confidence_exponent = static_cast<float>(swivel.confidence_exponent)},
        loss);
    const MatrixView of_rows = rows.gradients.view().Slice(0, height);
    const MatrixView of_columns = columns.gradients.view().Slice(0, width);
    products.Multiply(errors, Form::kPlain, columns.vectors, Form::kPlain, of_rows, left > 0);
    products.Multiply(errors, Form::kTransposed, rows.vectors, Form::kPlain, of_columns, top > 0);

    if (tile.column + 1 == tiles.columns) end(of_rows, task.rows, top);
    if (tile.row + 1 == tiles.rows) end(of_columns, task.columns, left);
    return loss;
  }

  TileGrid tiles_;  // Of the widest block.
  std::deque<Thread> threads_;
};

}  // namespace

std::unique_ptr<BlockMethod> MakeExactSwivel(const MethodOptions& options,
                                             const Vocabulary& vocabulary, Start start) {
  return std::make_unique<ExactSwivel>(options, vocabulary, start);
}

}  // namespace wordshard
