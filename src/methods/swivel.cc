#include "wordshard/methods/swivel.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "methods/swivel_method.h"
#include "wordshard/base/random.h"
#include "wordshard/kernels/rows.h"

namespace wordshard {

SwivelMethod::SwivelMethod(const MethodOptions& options, const Vocabulary& vocabulary, Start start)
    : BlockMethod({vocabulary.size(), static_cast<std::size_t>(options.counting.block_size)},
                  Layering::Summed(options.common.window, options.counting.weighting)),
      options_(options),
      vocabulary_(vocabulary),
      start_(start),
      offsets_(grid.blocks(), grid.widest()) {
  outputs = SummedOutputs(dim());
}

void SwivelMethod::Arrange(BlockName name, std::vector<Cell>& cells) const {
  if (name.row == name.column) AddOccurrences(name.row, cells);
  Order(name, cells);
}

void SwivelMethod::SetRowSums(std::span<const double> sums) {
  const double log_total = std::log1p(std::accumulate(sums.begin(), sums.end(), 0.0));
  for (WordId word = 0; word < sums.size(); ++word) {
    offsets_.row(grid.BlockOf(word))[grid.PlaceOf(word)] =
        static_cast<float>(std::log1p(sums[word]) - log_total / 2);
  }
}

LossSum SwivelMethod::UntrainedLoss(BlockName name, std::span<const Cell> cells) const {
  const std::span<const float> rows = OffsetsOf(name.row);
  const std::span<const float> columns = OffsetsOf(name.column);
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
  const SwivelOptions& options = options_.Of<SwivelOptions>();
  for (const Cell cell : cells) {
    const double error = rows[cell.row] + columns[cell.column] - std::log(cell.value);
    const double confidence =
        options.confidence_base +
        options.confidence_scale * std::pow(cell.value, options.confidence_exponent);
    loss += confidence * error * error / 2 - hinge(cell.row, cell.column);
  }
  return {loss, static_cast<double>(rows.size() * columns.size())};
}

void SwivelMethod::Initialize(Side side, WordId word, BlockParameters matrices,
                              std::size_t row) const {
  Rng rng({static_cast<std::uint64_t>(options_.common.seed),
           StableHash(side == Side::kRows ? "rows" : "columns"), word});
  const auto radius = static_cast<float>(options_.common.start_radius);
  for (float& value : matrices[kVectors].row(row)) value = rng.Around(radius);
  const auto old = start_.Find(vocabulary_.word(word));
  if (old) StartSummed(*start_.model, "swivel", *old, side, matrices[kVectors].row(row));
  // The hinge alone would push a word that the text lacks away from all the others.
  const bool frozen = old && (start_.frozen || Occurrences(word) == 0);
  StartSums(word,
            frozen ? kFrozenSum : static_cast<float>(options_.Of<SwivelOptions>().initial_sum),
            matrices[kSums].row(row));
}

TileStages SwivelMethod::Stages(const BlockTask& task) {
  const auto pairs =
      static_cast<double>(task.rows[kVectors].rows() * task.columns[kVectors].rows());
  TileStages stages;
  for (std::size_t repeat = 0; repeat < repeats(); ++repeat) {
    // The last step's loss counts. A run of one block and one epoch would otherwise be judged by
    // its start.
    const bool counts = repeat + 1 == repeats();
    for (TileStage& stage : Step(task, repeat)) {
      const double terms = stages.empty() ? pairs : 0;
      auto judged = [counts, terms, train = std::move(stage.train)](Tile tile, int thread) {
        const double loss = train(tile, thread).loss;
        return LossSum{counts ? loss : 0, tile.layer + tile.row + tile.column == 0 ? terms : 0};
      };
      stages.push_back({stage.grid, std::move(judged)});
    }
  }
  return stages;
}

void SwivelMethod::Finish(BlockParameters rows, BlockParameters columns,
                          std::span<const MatrixView> results) const {
  FinishSummed(rows, columns, results);
}

void SwivelMethod::AddPenalty(ConstMatrixView vectors, std::size_t blocks,
                              MatrixView gradients) const {
  const double penalty = options_.Of<SwivelOptions>().length_penalty;
  // It would erase what a starting model knows of the words that are rare in this text.
  if (penalty == 0 || start_.model != nullptr) return;
  AddScaledRow(static_cast<float>(penalty / static_cast<double>(blocks)), vectors.data(),
               gradients.data(), gradients.padded().size());
}

// In this text.
std::uint64_t SwivelMethod::Occurrences(WordId word) const {
  const auto old = start_.counted ? start_.Find(vocabulary_.word(word)) : std::nullopt;
  return vocabulary_.counts()[word] - (old ? start_.model->vocabulary.counts()[*old] : 0);
}

// Swivel counts each occurrence of a word as a pair with itself.
void SwivelMethod::AddOccurrences(std::size_t block, std::vector<Cell>& cells) const {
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

void FillSwivelDefaults(MethodOptions& options, std::uint64_t /*tokens*/) {
  using enum SwivelOptions::Unseen;
  CommonOptions& common = options.common;
  auto& swivel = options.Of<SwivelOptions>();
  SetIfOpen(swivel.unseen, common.preset == Preset::kTuned ? kSampled : kAll);
  const bool sampled = swivel.unseen == kSampled;
  SetIfOpen(common.window, 10);
  SetIfOpen(common.epochs, sampled ? 8 : 10);
  SetIfOpen(common.learning_rate, sampled ? 0.065 : 0.1);
  SetIfOpen(common.start_radius, std::sqrt((sampled ? 0.2 : 3.0) / common.dim));
  SetIfOpen(swivel.initial_sum, sampled ? 10 : 1e-6);
  SetIfOpen(swivel.confidence_base, sampled ? 0.04 : 0.1);
  SetIfOpen(swivel.confidence_scale, sampled ? 0.15 : 0.25);
  SetIfOpen(swivel.length_penalty, sampled ? 3.5 : 0);
}

std::unique_ptr<BlockMethod> MakeSwivel(const MethodOptions& options, const Vocabulary& vocabulary,
                                        Start start) {
  const bool sampled = options.Of<SwivelOptions>().unseen == SwivelOptions::Unseen::kSampled;
  return (sampled ? MakeSampledSwivel : MakeExactSwivel)(options, vocabulary, start);
}

}  // namespace wordshard
