#include "wordshard/methods/swivel.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "wordshard/base/grouping.h"
#include "wordshard/base/random.h"
#include "wordshard/kernels/products.h"
#include "wordshard/kernels/swivel_steps.h"

namespace wordshard {
namespace {

constexpr std::size_t kVectors = 0;
constexpr std::size_t kSums = 1;
constexpr float kLossScale = 1.0F / 4096;  // The reference's, at any block size.
// A block is taken in fixed tiles, so that its errors stay in the cache between the products.
constexpr std::size_t kTileRows = 1024;
constexpr std::size_t kTileColumns = 1040;  // Rows 4 KiB apart would all share one cache set.

std::size_t TileOf(Cell cell, const BlockGrid& grid) {
  return cell.row / kTileRows * DivideRoundingUp(grid.widest(), kTileColumns) +
         cell.column / kTileColumns;
}

struct Problem {
  BlockGrid grid;
  SwivelOptions options;
  std::size_t dim;
  float rate;
  Matrix offsets;  // By block and place: log(row sum + 1) - log(total + 1) / 2.
};

class Worker : public BlockWorker {
 public:
  explicit Worker(const Problem& problem)
      : problem_(problem),
        products_(kTileRows, kTileColumns),
        row_gradients_(kTileRows, problem.dim),
        column_gradients_(problem.grid.widest(), problem.dim) {
    if (problem.options.precision == SwivelOptions::Precision::kAuto &&
        PackedMultiplier::Available()) {
      multiply_packed_.emplace();
    }
  }

  LossSum Train(const BlockTask& task) override {
    const double loss = Step(task);
    const std::size_t steps =
        DivideRoundingUp(problem_.options.fewest_steps, problem_.grid.blocks());
    for (std::size_t step = 1; step < steps; ++step) Step(task);
    return {loss, static_cast<double>(task.rows[kVectors].rows() * task.columns[kVectors].rows())};
  }

 private:
  static PackedView Pack(ConstMatrixView matrix, std::vector<Bfloat16>& packed) {
    packed.resize(matrix.padded().size());
    PackRow(matrix.data(), packed.data(), packed.size());
    return {packed.data(), matrix.rows(), matrix.columns()};
  }

  // Both gradients come from the old values, as a strip of rows changes only after its last use.
  double Step(const BlockTask& task) {
    const MatrixView columns = task.columns[kVectors];
    const MatrixView column_gradients = column_gradients_.view().Slice(0, columns.rows());
    const PackedView packed_columns =
        multiply_packed_ ? Pack(columns, packed_columns_) : PackedView();
    const std::size_t row_count = task.rows[kVectors].rows();
    std::span<const Cell> cells = task.cells;
    double loss = 0;
    for (std::size_t top = 0; top < row_count; top += kTileRows) {
      const std::size_t height = std::min(kTileRows, row_count - top);
      const MatrixView rows = task.rows[kVectors].Slice(top, height);
      const MatrixView row_gradients = row_gradients_.view().Slice(0, height);
      const PackedView packed_rows = multiply_packed_ ? Pack(rows, packed_rows_) : PackedView();
      for (std::size_t left = 0; left < columns.rows(); left += kTileColumns) {
        const std::size_t width = std::min(kTileColumns, columns.rows() - left);
        const SwivelTile tile =
            TakeTile(task.name, {top, top + height}, {left, left + width}, cells);
        const auto add_gradients = [&](auto& multiply, auto w, auto v, auto errors,
                                       Bfloat16* packed) {
          multiply(w, Form::kPlain, v, Form::kTransposed, tile.products, false);
          loss += SwivelErrors(tile, packed);
          multiply(errors, Form::kPlain, v, Form::kPlain, row_gradients, left > 0);
          multiply(errors, Form::kTransposed, w, Form::kPlain, column_gradients.Slice(left, width),
                   top > 0);
        };
        if (multiply_packed_) {
          packed_errors_.resize(kTileRows * kTileColumns);
          add_gradients(*multiply_packed_, packed_rows, packed_columns.Slice(left, width),
                        PackedView(packed_errors_.data(), height, width), packed_errors_.data());
        } else {
          add_gradients(Multiply, rows, columns.Slice(left, width), tile.products, nullptr);
        }
        task.keep_transfers_moving();
      }
      AdaGradStep(row_gradients, kLossScale, problem_.rate, rows,
                  task.rows[kSums].Slice(top, height));
    }
    AdaGradStep(column_gradients, kLossScale, problem_.rate, columns, task.columns[kSums]);
    return loss;
  }

  // Takes the tile's cells from the front of `cells`.
  SwivelTile TakeTile(BlockName name, Interval rows, Interval columns,
                      std::span<const Cell>& cells) {
    const auto end = std::ranges::partition_point(
        cells, [&](Cell cell) { return cell.row < rows.end && cell.column < columns.end; });
    const std::span<const Cell> taken(cells.begin(), end);
    cells = cells.subspan(taken.size());
    const SwivelOptions& options = problem_.options;
    return {.products = {products_.view().data(), rows.size(), columns.size()},
            .first_row = rows.begin,
            .first_column = columns.begin,
            .cells = taken,
            .row_offsets = &problem_.offsets.row(name.row)[rows.begin],
            .column_offsets = &problem_.offsets.row(name.column)[columns.begin],
            .confidence_base = static_cast<float>(options.confidence_base),
            .confidence_scale = static_cast<float>(options.confidence_scale),
            .confidence_exponent = static_cast<float>(options.confidence_exponent)};
  }

  const Problem& problem_;
  Matrix products_;
  Matrix row_gradients_;
  Matrix column_gradients_;
  std::optional<PackedMultiplier> multiply_packed_;
  std::vector<Bfloat16> packed_rows_;
  std::vector<Bfloat16> packed_columns_;
  std::vector<Bfloat16> packed_errors_;
};

class Swivel : public BlockMethod {
 public:
  Swivel(const MethodOptions& options, const Vocabulary& vocabulary, Start start)
      : BlockMethod({vocabulary.size(), static_cast<std::size_t>(options.counting.block_size)},
                    Layering::Summed(options.common.window, options.counting.weighting)),
        vocabulary_(vocabulary),
        start_(start),
        seed_(options.common.seed),
        radius_(static_cast<float>(options.common.start_radius)),
        problem_{grid, options.swivel, static_cast<std::size_t>(options.common.dim),
                 static_cast<float>(options.common.learning_rate),
                 Matrix(grid.blocks(), grid.widest())} {
    parameters = {{"vectors", problem_.dim}, {"sums", problem_.dim}};
    outputs = SummedOutputs(problem_.dim);
    worker_bytes = 2 * Matrix::Bytes(grid.widest() + kTileRows, problem_.dim) +
                   2 * Matrix::Bytes(kTileRows, kTileColumns);
  }

  void Arrange(BlockName name, std::vector<Cell>& cells) const override {
    if (name.row == name.column) AddOccurrences(name.row, cells);
    const auto last = static_cast<std::uint16_t>(grid.widest() - 1);
    GroupBy(cells, TileOf({last, last}, grid) + 1, [&](Cell cell) { return TileOf(cell, grid); });
  }

  void SetRowSums(std::span<const double> sums) override {
    const double log_total = std::log1p(std::accumulate(sums.begin(), sums.end(), 0.0));
    for (WordId word = 0; word < sums.size(); ++word) {
      problem_.offsets.row(grid.BlockOf(word))[grid.PlaceOf(word)] =
          static_cast<float>(std::log1p(sums[word]) - log_total / 2);
    }
  }

  LossSum UntrainedLoss(BlockName name, std::span<const Cell> cells) const override {
    const auto rows = problem_.offsets.row(name.row).first(grid.SizeOf(name.row));
    const auto columns = problem_.offsets.row(name.column).first(grid.SizeOf(name.column));
    // The hinge is a little less than the exponential, which factors over all pairs. Only pairs
    // of frequent words need the difference.
    constexpr std::size_t kFrequent = 256;
    const auto hinge = [&](std::size_t row, std::size_t column) {
      const double odds = std::exp(double{rows[row]} + columns[column]);
      return std::max(row, column) < kFrequent ? std::log1p(odds) : odds;
    };
    const auto add_exp = [](double sum, float offset) { return sum + std::exp(double{offset}); };
    double loss = std::accumulate(rows.begin(), rows.end(), 0.0, add_exp) *
                  std::accumulate(columns.begin(), columns.end(), 0.0, add_exp);
    for (std::size_t row = 0; row < std::min(kFrequent, rows.size()); ++row) {
      for (std::size_t column = 0; column < std::min(kFrequent, columns.size()); ++column) {
        loss += hinge(row, column) - std::exp(double{rows[row]} + columns[column]);
      }
    }
    const SwivelOptions& options = problem_.options;
    for (const Cell cell : cells) {
      const double error = rows[cell.row] + columns[cell.column] - std::log(cell.value);
      const double confidence =
          options.confidence_base +
          options.confidence_scale * std::pow(cell.value, options.confidence_exponent);
      loss += confidence * error * error / 2 - hinge(cell.row, cell.column);
    }
    return {loss, static_cast<double>(rows.size() * columns.size())};
  }

  void Initialize(Side side, WordId word, BlockParameters matrices,
                  std::size_t row) const override {
    Rng rng({seed_, StableHash(side == Side::kRows ? "rows" : "columns"), word});
    for (float& value : matrices[kVectors].row(row)) value = rng.Around(radius_);
    std::ranges::fill(matrices[kSums].row(row), static_cast<float>(problem_.options.initial_sum));
    const auto old = start_.Find(vocabulary_.word(word));
    if (!old) return;
    StartSummed(*start_.model, "swivel", *old, side, matrices[kVectors].row(row));
    // The hinge alone would push a word that the text lacks away from all the others.
    if (start_.frozen || Occurrences(word) == 0)
      std::ranges::fill(matrices[kSums].row(row), kFrozenSum);
  }

  std::unique_ptr<BlockWorker> MakeWorker() const override {
    return std::make_unique<Worker>(problem_);
  }

  void Finish(BlockParameters rows, BlockParameters columns,
              std::span<const MatrixView> results) const override {
    FinishSummed(rows, columns, results);
  }

 private:
  // In this text.
  std::uint64_t Occurrences(WordId word) const {
    const auto old = start_.counted ? start_.Find(vocabulary_.word(word)) : std::nullopt;
    return vocabulary_.counts()[word] - (old ? start_.model->vocabulary.counts()[*old] : 0);
  }

  // Swivel counts each occurrence of a word as a pair with itself.
  void AddOccurrences(std::size_t block, std::vector<Cell>& cells) const {
    std::vector<float> occurrences(grid.SizeOf(block));
    for (std::size_t place = 0; place < occurrences.size(); ++place) {
      occurrences[place] = static_cast<float>(Occurrences(grid.WordAt(block, place)));
    }
    for (Cell& cell : cells) {
      if (cell.row == cell.column) cell.value += std::exchange(occurrences[cell.row], 0);
    }
    for (std::size_t place = 0; place < occurrences.size(); ++place) {
      const auto at = static_cast<std::uint16_t>(place);
      if (occurrences[place] > 0) cells.push_back({at, at, occurrences[place]});
    }
  }

  const Vocabulary& vocabulary_;
  Start start_;
  std::uint64_t seed_;
  float radius_;
  Problem problem_;
};

}  // namespace

void FillSwivelDefaults(MethodOptions& options, std::uint64_t /*tokens*/) {
  SetIfOpen(options.common.window, 10);
  SetIfOpen(options.common.epochs, 10);
  SetIfOpen(options.common.learning_rate, 0.1);
  SetIfOpen(options.common.start_radius, std::sqrt(3.0 / options.common.dim));  // Variance 1 / dim.
}

std::unique_ptr<BlockMethod> MakeSwivel(const MethodOptions& options, const Vocabulary& vocabulary,
                                        Start start) {
  return std::make_unique<Swivel>(options, vocabulary, start);
}

}  // namespace wordshard
