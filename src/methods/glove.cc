#include "wordshard/methods/glove.h"

#include <algorithm>
#include <cmath>

#include "wordshard/base/error.h"
#include "wordshard/base/random.h"
#include "wordshard/kernels/glove_steps.h"
#include "wordshard/methods/cell_tiles.h"

namespace wordshard {
namespace {

constexpr int kTunedWindow = 12;

GloveSide FitOf(BlockParameters matrices, std::size_t layer) {
  return {matrices[2 * layer], matrices[2 * layer + 1]};
}

// A word with no cell still has its random start, which would be noise in every cosine.
void ZeroUnusedWords(GloveSide fit) {
  for (std::size_t row = 0; row < fit.vectors.rows(); ++row) {
    if (fit.scalars.row(row)[kGloveLength] == 0) std::ranges::fill(fit.vectors.row(row), 0);
  }
}

// An independent fit for each layer.
class GloveFits : public BlockMethod {
 public:
  GloveFits(const MethodOptions& options, const Vocabulary& vocabulary, Start start,
            Layering layers, std::span<const std::size_t> dims)
      : BlockMethod({vocabulary.size(), static_cast<std::size_t>(options.counting.block_size)},
                    std::move(layers)),
        vocabulary_(vocabulary),
        start_(start),
        seed_(options.common.seed),
        radius_(static_cast<float>(options.common.start_radius)),
        constants_{.rate = static_cast<float>(options.common.learning_rate),
                   .x_max = static_cast<float>(options.Of<GloveOptions>().x_max),
                   .exponent = static_cast<float>(options.Of<GloveOptions>().weight_exponent),
                   .decay = static_cast<float>(options.Of<GloveOptions>().cell_decay)},
        tiles_(grid, vocabulary.counts(), dims[0], seed_) {
    threads_per_block = tiles_.grid(dims.size()).width();
    for (std::size_t layer = 0; layer < dims.size(); ++layer) {
      parameters.push_back({fmt::format("vectors{}", layer), dims[layer]});
      parameters.push_back({fmt::format("scalars{}", layer), kGloveScalars});
    }
  }

  void Arrange(BlockName name, std::vector<Cell>& cells) const override {
    tiles_.Arrange(name, cells);
  }

  LossSum UntrainedLoss(BlockName /*name*/, std::span<const Cell> cells) const override {
    double loss = 0;
    for (const Cell cell : cells) {
      const float weight =
          std::min(1.0F, std::pow(cell.value / constants_.x_max, constants_.exponent));
      loss += 0.5F * weight * std::log(cell.value) * std::log(cell.value);
    }
    return {loss, static_cast<double>(cells.size())};
  }

  void Initialize(Side side, WordId word, BlockParameters matrices,
                  std::size_t row) const override {
    const auto old = start_.Find(vocabulary_.word(word));
    for (std::size_t layer = 0; layer < layering.layers(); ++layer) {
      const GloveSide fit = FitOf(matrices, layer);
      Rng rng({seed_, StableHash(side == Side::kRows ? "rows" : "columns"), layer, word});
      for (float& value : fit.vectors.row(row)) value = rng.Around(radius_);
      const std::span<float> scalars = fit.scalars.row(row);
      scalars[kGloveBias] = rng.Around(radius_);
      scalars[kGloveVectorSum] = scalars[kGloveBiasSum] = 1;
      if (!old) continue;
      TakeStart(*start_.model, *old, side, layer, fit.vectors.row(row));
      scalars[kGloveLength] = kUnknownLength;
      if (start_.frozen) scalars[kGloveVectorSum] = kFrozenSum;
    }
  }

  TileStages Stages(const BlockTask& task) override {
    const auto train = [this, &task](std::size_t layer, std::span<const Cell> cells) {
      return TrainGloveCells(cells, FitOf(task.rows, layer), FitOf(task.columns, layer),
                             constants_);
    };
    TileStages stages;
    stages.push_back(tiles_.Stage(task, train));
    return stages;
  }

  double EpochSeconds(double cells) const override {
    double seconds = 0;
    for (std::size_t layer = 0; layer < layering.layers(); ++layer) {
      seconds += CellTiles::Seconds(grid, parameters[2 * layer].columns,
                                    cells / static_cast<double>(layering.layers()));
    }
    return seconds;
  }

 private:
  // Sets one side of one fit for a word of the starting model.
  virtual void TakeStart(const Model& start, WordId word, Side side, std::size_t layer,
                         std::span<float> values) const = 0;

  const Vocabulary& vocabulary_;
  Start start_;
  std::uint64_t seed_;
  float radius_;
  GloveConstants constants_;
  CellTiles tiles_;
};

class Glove : public GloveFits {
 public:
  Glove(const MethodOptions& options, const Vocabulary& vocabulary, Start start)
      : GloveFits(options, vocabulary, start,
                  Layering::Summed(options.common.window, options.counting.weighting),
                  std::vector<std::size_t>(1, options.common.dim)) {
    outputs = SummedOutputs(options.common.dim);
  }

  void Finish(BlockParameters rows, BlockParameters columns,
              std::span<const MatrixView> results) const override {
    ZeroUnusedWords(FitOf(rows, 0));
    ZeroUnusedWords(FitOf(columns, 0));
    FinishSummed(rows, columns, results);
  }

 private:
  void TakeStart(const Model& start, WordId word, Side side, std::size_t /*layer*/,
                 std::span<float> values) const override {
    StartSummed(start, "glove", word, side, values);
  }
};

std::vector<std::size_t> DimsByDistance(const MethodOptions& options) {
  const int window = options.common.window;
  const int dim = options.common.dim;
  std::vector<std::size_t> dims(window, dim);
  const auto& wove = options.Of<WoveOptions>();
  if (!wove.split_dim) return dims;
  const int sides = wove.positions == WoveOptions::Positions::kSigned ? 2 : 1;
  if (dim < sides * window || dim % sides != 0) {
    throw Error("--dim {} cannot be split among {} positions{}.", dim, sides * window,
                sides == 2 ? ", in equal halves for left and right" : "");
  }
  for (int d = 0; d < window; ++d) {  // The nearest get what is left over.
    dims[d] = dim / sides / window + (d < dim / sides % window ? 1 : 0);
  }
  return dims;
}

class Wove : public GloveFits {
 public:
  Wove(const MethodOptions& options, const Vocabulary& vocabulary, Start start)
      : GloveFits(options, vocabulary, start,
                  Layering::Separate(
                      options.common.window, options.counting.weighting,
                      options.Of<WoveOptions>().positions == WoveOptions::Positions::kUnsigned),
                  DimsByDistance(options)) {
    for (std::size_t layer = 0; layer < layering.layers(); ++layer) {
      for (const std::int64_t sign : {1, -1}) {
        if (sign < 0 && layering.symmetric) break;
        positions_.push_back(sign * static_cast<std::int64_t>(layer + 1));
        first_columns_.push_back(first_columns_.back() + parameters[2 * layer].columns);
      }
    }
    outputs = {{"vectors", first_columns_.back()}};
    if (start.model != nullptr && start.model->dim() != first_columns_.back()) {
      throw Error("the starting vectors have {} columns, but their settings give {}.",
                  start.model->dim(), first_columns_.back());
    }
  }

  void Finish(BlockParameters rows, BlockParameters columns,
              std::span<const MatrixView> results) const override {
    for (std::size_t layer = 0; layer < layering.layers(); ++layer) {
      AddAt(PositionOf(Side::kRows, layer), FitOf(rows, layer), results[0]);
      AddAt(PositionOf(Side::kColumns, layer), FitOf(columns, layer), results[0]);
    }
  }

  void Describe(Hdf5File& file) const override {
    file.WriteArray("positions/offsets", positions_);
    file.WriteArray("positions/first_columns", first_columns_);
  }

 private:
  // A row vector tells what follows the word, and a column vector what comes before it.
  std::size_t PositionOf(Side side, std::size_t layer) const {
    return layering.symmetric ? layer : 2 * layer + (side == Side::kColumns ? 1 : 0);
  }

  void TakeStart(const Model& start, WordId word, Side side, std::size_t layer,
                 std::span<float> values) const override {
    const auto part =
        start.vectors.row(word).subspan(first_columns_[PositionOf(side, layer)], values.size());
    const float share = layering.symmetric ? 0.5F : 1;
    std::ranges::transform(part, values.begin(), [&](float value) { return share * value; });
  }

  void AddAt(std::size_t position, GloveSide fit, MatrixView result) const {
    ZeroUnusedWords(fit);
    for (std::size_t row = 0; row < result.rows(); ++row) {
      const auto part = result.row(row).subspan(first_columns_[position], fit.vectors.columns());
      std::ranges::transform(part, fit.vectors.row(row), part.begin(), std::plus());
    }
  }

  std::vector<std::int64_t> positions_;
  std::vector<std::uint64_t> first_columns_ = {0};
};

// For one fit to the summed counts of so many distances.
void FillFitDefaults(MethodOptions& options, int distances, std::uint64_t tokens) {
  CommonOptions& common = options.common;
  const bool tuned = common.preset == Preset::kTuned;
  // More distances give more cells, which need fewer passes, and larger counts. Few cells are soon
  // overfitted, which a low rate and a small start put off.
  const bool wide = distances > 5;
  double weights = 0;
  for (int distance = 1; distance <= (wide ? kTunedWindow : distances); ++distance) {
    weights += options.counting.weighting == Weighting::kFlat ? 1 : 1.0 / distance;
  }
  SetIfOpen(common.epochs, tuned ? EpochsForSize(wide ? 7 : 15, tokens) : 15);
  SetIfOpen(common.learning_rate, tuned ? (wide ? 0.12 : 0.09) : 0.05);
  SetIfOpen(common.start_radius, tuned && wide ? 0.02 : (tuned ? 0.15 : 0.5) / common.dim);
  auto& glove = options.Of<GloveOptions>();
  SetIfOpen(glove.x_max, tuned ? std::round(10 * weights) : 10);
  // These two raise analogies on a large corpus, but a small one loses by them.
  const double share = tuned ? std::min(1.0, static_cast<double>(tokens) / 16e6) : 0;
  SetIfOpen(glove.weight_exponent, std::lerp(0.75, 0.65, share));
  SetIfOpen(glove.cell_decay, share * (wide ? 0.003 : 0.008));
}

}  // namespace

void FillGloveDefaults(MethodOptions& options, std::uint64_t tokens) {
  SetIfOpen(options.common.window, options.common.preset == Preset::kTuned ? kTunedWindow : 5);
  FillFitDefaults(options, options.common.window, tokens);
}

void FillWoveDefaults(MethodOptions& options, std::uint64_t tokens) {
  SetIfOpen(options.common.window, 5);
  FillFitDefaults(options, 1, tokens);
}

Settings SettledByWoveStart(const MethodOptions& /*options*/, Start start) {
  if (start.model->setting("method") != "wove") return {{"split_dim", std::int64_t{1}}};
  Settings settled;
  for (const char* key : {"dim", "window", "positions", "split_dim"}) {
    if (start.model->settings.contains(key)) settled[key] = start.model->settings.at(key);
  }
  return settled;
}

bool WoveHoldsNarrower(const MethodOptions& options) {
  return !options.Of<WoveOptions>().split_dim;
}

void WriteNarrowerWove(const Hdf5File& wide, int window, Hdf5File& narrow) {
  auto offsets = wide.ReadArray<std::int64_t>("positions/offsets");
  auto first_columns = wide.ReadArray<std::uint64_t>("positions/first_columns");
  std::erase_if(offsets, [&](std::int64_t offset) { return std::abs(offset) > window; });
  first_columns.resize(offsets.size() + 1);

  Model model{.vocabulary = Vocabulary::Read(wide), .settings = wide.ReadAttributes()};
  model.vectors = Matrix(model.vocabulary.size(), first_columns.back());
  wide.ReadRows("vectors", {}, model.vectors.view());
  model.settings["window"] = std::int64_t{window};
  model.Write(narrow);
  narrow.WriteArray("positions/offsets", offsets);
  narrow.WriteArray("positions/first_columns", first_columns);
}

std::unique_ptr<BlockMethod> MakeGlove(const MethodOptions& options, const Vocabulary& vocabulary,
                                       Start start) {
  return std::make_unique<Glove>(options, vocabulary, start);
}

std::unique_ptr<BlockMethod> MakeWove(const MethodOptions& options, const Vocabulary& vocabulary,
                                      Start start) {
  return std::make_unique<Wove>(options, vocabulary, start);
}

}  // namespace wordshard
