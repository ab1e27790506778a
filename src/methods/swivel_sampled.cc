// Swivel in time that follows the cells. Seen cells are trained one by one, as GloVe's are. The
// hinge on unseen pairs is estimated, without bias, from a sample of each word's partners.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <deque>
#include <numeric>

#include "methods/swivel_method.h"
#include "methods/swivel_products.h"
#include "wordshard/base/copy.h"
#include "wordshard/base/random.h"
#include "wordshard/kernels/glove_steps.h"
#include "wordshard/methods/cell_tiles.h"

namespace wordshard {
namespace {

// A word meets the hinge in this many blocks of an epoch, however many there are.
constexpr std::size_t kHingeBlocks = 20;
constexpr std::size_t kPartners = 128;  // In each of those.
constexpr double kPartnerExponent = 0.85;
// AdaGrad's sums fade at each of them, or the first steps' large gradients would slow all the rest.
constexpr float kDecay = 0.8F;
constexpr float kLeastSum = 0.01F;
constexpr std::size_t kStripWords = 512;

using PartnerBits = std::array<std::uint64_t, kPartners / 64>;

// Chances in proportion to a power of the row sums, but at most 1, that add up to kPartners.
void SetChances(std::span<const float> offsets, std::span<float> chances) {
  std::vector<double> weights(offsets.size());
  std::ranges::transform(offsets, weights.begin(),
                         [](float offset) { return std::exp(kPartnerExponent * offset); });
  std::vector<double> rising = weights;
  std::ranges::sort(rising);
  std::vector<double> totals(rising.size());
  std::partial_sum(rising.begin(), rising.end(), totals.begin());
  double scale = 1 / rising[0];
  for (std::size_t sure = 0; rising.size() > kPartners && sure < kPartners; ++sure) {
    const std::size_t last = rising.size() - 1 - sure;
    scale = static_cast<double>(kPartners - sure) / totals[last];
    if (scale * rising[last] <= 1) break;
  }
  std::ranges::transform(weights, chances.begin(), [&](double weight) {
    return static_cast<float>(std::min(1.0, scale * weight));
  });
}

class SampledSwivel : public SwivelMethod {
 public:
  SampledSwivel(const MethodOptions& options, const Vocabulary& vocabulary, Start start)
      : SwivelMethod(options, vocabulary, start),
        seed_(options.common.seed),
        tiles_(grid, vocabulary.counts(), dim(), seed_),
        chances_(grid.blocks(), grid.widest()) {
    parameters = {{"vectors", dim()}, {"scalars", kGloveScalars}};
    thread_bytes = 2 * Matrix::Bytes(kStripWords + 2 * kPartners, dim() + kPartners);
    threads_per_block = tiles_.grid().width();
  }

  void SetRowSums(std::span<const double> sums) override {
    SwivelMethod::SetRowSums(sums);
    for (std::size_t block = 0; block < grid.blocks(); ++block) {
      SetChances(OffsetsOf(block), chances_.row(block));
    }
  }

  void SetThreads(int threads) override {
    while (std::ssize(threads_) < threads)
      threads_.emplace_back(options().Of<SwivelOptions>().precision, dim());
  }

  double EpochSeconds(double cells) const override {
    const auto hinges = static_cast<double>(2 * grid.words() * hinge_blocks());
    const double of_hinges = hinges * 1e-9 * (130 + 1.25 * static_cast<double>(dim()));
    return static_cast<double>(repeats()) * (CellTiles::Seconds(grid, dim(), cells) + of_hinges);
  }

 private:
  // The words that one side of a block meets in the hinge, as they were before its step.
  struct Partners {
    explicit Partners(std::size_t dim) : copies(kPartners, dim), scalars(2, kPartners) {}
    Matrix copies;
    Matrix scalars;  // Their offsets, and their weights.
    std::vector<Bfloat16> packed;
    Factor vectors;
    std::vector<PartnerBits> seen;  // For each word, a bit for each partner.
  };
  struct Thread {
    Thread(SwivelOptions::Precision precision, std::size_t dim)
        : products(precision),
          gradients(kStripWords, dim),
          partners{Partners(dim), Partners(dim)} {}
    TileProducts products;
    std::vector<Bfloat16> packed;
    Matrix gradients;
    std::array<Partners, 2> partners;  // Of both sides of the block in the slot of this number.
  };

  void Order(BlockName name, std::vector<Cell>& cells) const override {
    tiles_.Arrange(name, cells);
  }

  // A PMI is GloVe's model with biases that are fixed.
  void StartSums(WordId word, float sum, std::span<float> sums) const override {
    sums[kGloveBias] = OffsetsOf(grid.BlockOf(word))[grid.PlaceOf(word)];
    sums[kGloveBiasSum] = kFrozenSum;
    sums[kGloveVectorSum] = sum;
  }

  TileStages Step(const BlockTask& task, std::size_t repeat) override {
    const double steps =
        static_cast<double>(options().common.epochs) * static_cast<double>(grid.blocks());
    const double done = static_cast<double>(task.step) +
                        static_cast<double>(repeat) / static_cast<double>(repeats());
    const auto rate = static_cast<float>(options().common.learning_rate * (1 - done / steps));
    TileStages stages = MeetsHinge(task.step) ? StepHinge(task, repeat, rate) : TileStages();

    const SwivelOptions& swivel = options().Of<SwivelOptions>();
    const GloveConstants constants = {.rate = 1,
                                      .x_max = 1,
                                      .exponent = static_cast<float>(swivel.confidence_exponent),
                                      .weight_base = static_cast<float>(swivel.confidence_base),
                                      .weight_scale = static_cast<float>(swivel.confidence_scale),
                                      .weight_cap = std::numeric_limits<float>::max(),
                                      .pace = rate};
    stages.push_back(
        tiles_.Stage(task, [&task, constants](std::size_t, std::span<const Cell> cells) {
          return TrainGloveCells(cells, {task.rows[kVectors], task.rows[kSums]},
                                 {task.columns[kVectors], task.columns[kSums]}, constants);
        }));
    return stages;
  }

  [[nodiscard]] std::size_t hinge_blocks() const { return std::min(kHingeBlocks, grid.blocks()); }

  // Evenly spaced steps from a random start, so that each has the same chance.
  [[nodiscard]] bool MeetsHinge(std::uint64_t step) const {
    const std::uint64_t start = Rng({seed_, StableHash("hinge"), step / grid.blocks()}).Next() >> 1;
    return (start + step * hinge_blocks()) % grid.blocks() < hinge_blocks();
  }

  // Each side estimates the block's hinge loss, and so gives half.
  TileStages StepHinge(const BlockTask& task, std::size_t repeat, float rate) {
    std::array<Partners, 2>& partners = threads_[task.slot].partners;
    const auto choose = [this, &task, &partners, repeat](Tile tile, int thread) {
      Rng rng({seed_, StableHash("partners"), task.step, repeat, task.name.row, tile.layer});
      Choose(task, tile.layer == 0, rng, threads_[thread].products, partners[tile.layer]);
      return LossSum{};
    };
    const std::size_t of_rows = DivideRoundingUp(task.rows[kVectors].rows(), kStripWords);
    const std::size_t of_columns = DivideRoundingUp(task.columns[kVectors].rows(), kStripWords);
    const auto step = [this, &task, &partners, of_rows, rate](Tile tile, int thread) {
      const bool rows = tile.layer < of_rows;
      const std::size_t first = (rows ? tile.layer : tile.layer - of_rows) * kStripWords;
      return LossSum{StepStrip(rows ? task.rows : task.columns,
                               OffsetsOf(rows ? task.name.row : task.name.column), first,
                               partners[rows ? 0 : 1], rate, threads_[thread]) /
                     2};
    };
    return {{{.layers = 2}, choose}, {{.layers = of_rows + of_columns}, step}};
  }

  // Systematic sampling: a partner is taken wherever the running sum of chances passes a whole
  // number.
  void Choose(const BlockTask& task, bool for_rows, Rng& rng, const TileProducts& products,
              Partners& partners) const {
    const std::size_t block = for_rows ? task.name.column : task.name.row;
    const std::span<const float> offsets = OffsetsOf(block);
    const ConstMatrixView vectors = (for_rows ? task.columns : task.rows)[kVectors];
    const auto of_block = static_cast<float>(grid.blocks()) / static_cast<float>(hinge_blocks());
    std::vector<PartnerBits> bits(offsets.size());
    std::size_t chosen = 0;
    double running = 0.5 + rng.Around(0.5F);
    for (std::size_t place = 0; place < offsets.size() && chosen < kPartners; ++place) {
      const float chance = chances_.row(block)[place];
      running += chance;
      if (running < static_cast<double>(chosen + 1)) continue;
      CopyRange(vectors.row(place), partners.copies.row(chosen).begin());
      partners.scalars.row(0)[chosen] = offsets[place];
      partners.scalars.row(1)[chosen] = of_block / chance;
      bits[place][chosen / 64] = std::uint64_t{1} << chosen % 64;
      ++chosen;
    }
    partners.vectors = products.Prepare(partners.copies.view().Slice(0, chosen), partners.packed);
    partners.seen.assign(grid.widest(), {});
    const auto word = for_rows ? &Cell::row : &Cell::column;
    const auto partner = for_rows ? &Cell::column : &Cell::row;
    for (const Cell& cell : task.cells[0]) {
      const PartnerBits bit = bits[cell.*partner];
      PartnerBits& seen = partners.seen[cell.*word];
      for (std::size_t i = 0; i < seen.size(); ++i) seen[i] |= bit[i];
    }
  }

  double StepStrip(BlockParameters side, std::span<const float> offsets, std::size_t first,
                   const Partners& partners, float rate, Thread& thread) const {
    const std::size_t words = std::min(kStripWords, offsets.size() - first);
    const MatrixView vectors = side[kVectors].Slice(first, words);
    const MatrixView products =
        thread.products.Of(thread.products.Prepare(vectors, thread.packed), partners.vectors);
    for (std::size_t word = 0; word < words; ++word) {
      for (std::size_t i = 0; i < kPartners / 64; ++i) {
        for (auto bits = partners.seen[first + word][i]; bits != 0; bits &= bits - 1) {
          products.row(word)[64 * i + std::countr_zero(bits)] = kNoHinge;
        }
      }
    }
    double loss = 0;
    const Factor errors = thread.products.Errors({.products = products,
                                                  .row_offsets = &offsets[first],
                                                  .column_offsets = partners.scalars.row(0).data(),
                                                  .column_weights = partners.scalars.row(1).data()},
                                                 loss);
    const MatrixView gradients = thread.gradients.view().Slice(0, words);
    thread.products.Multiply(errors, Form::kPlain, partners.vectors, Form::kPlain, gradients,
                             false);
    AddPenalty(vectors, hinge_blocks(), gradients);
    for (std::size_t word = 0; word < words; ++word) {
      const float* gradient = gradients.row(word).data();
      const std::span<float> scalars = side[kSums].row(first + word);
      float& sum = scalars[kGloveVectorSum];
      if (sum >= kFrozenSum) continue;
      sum = std::max(kDecay * sum, std::min(sum, kLeastSum)) +
            DotRows(gradient, gradient, gradients.stride()) / static_cast<float>(dim());
      float* const vector = vectors.row(word).data();
      AddScaledRow(-rate / std::sqrt(sum), gradient, vector, vectors.stride());
      scalars[kGloveLength] = -DotRows(vector, vector, vectors.stride());
    }
    return loss;
  }

  std::uint64_t seed_;
  CellTiles tiles_;
  Matrix chances_;  // By block and place: of being chosen as a partner.
  std::deque<Thread> threads_;
};

}  // namespace

std::unique_ptr<BlockMethod> MakeSampledSwivel(const MethodOptions& options,
                                               const Vocabulary& vocabulary, Start start) {
  return std::make_unique<SampledSwivel>(options, vocabulary, start);
}

}  // namespace wordshard
