#include "wordshard/kernels/glove_steps.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/glove_steps.cc"
#include <hwy/foreach_target.h>

#include "kernels/cell_batch-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wordshard::HWY_NAMESPACE {
namespace {

// A group of cells is trained at once, with a lane for each.
using Group = hn::CappedTag<float, kGloveGroupCells>;
using ByCell = hn::Vec<Group>;
constexpr Group kGroup;
constexpr std::size_t kGroupCells = hn::MaxLanes(kGroup);
constexpr std::size_t kLookAhead = 3 * kGloveGroupCells;
constexpr std::size_t kCellsPerLine = kFloatsPerLine * sizeof(float) / sizeof(Cell);

HWY_INLINE ByCell Each(float value) { return hn::Set(kGroup, value); }

// x86 compilers would load it again for each product that uses it.
HWY_INLINE Vec LoadOnce(const float* from) {
  Vec value = Load(from);
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
  asm("" : "+v"(value.raw));
#endif
  return value;
}

// A vector becomes `keep` times itself, less `take` times its partner.
struct Move {
  ByCell keep;
  ByCell take;
};

// A move adds take^2 of the partner's rounding error to a worked-out length, and that would
// compound. So the length is forgotten with four times that chance, which its last bits decide.
HWY_INLINE ByCell LengthToKeep(ByCell square, Move move) {
  constexpr int kDraws = 1 << 12;
  const hn::RebindToSigned<Group> ints;
  const ByCell draw =
      hn::ConvertTo(kGroup, hn::And(hn::BitCast(ints, square), hn::Set(ints, kDraws - 1)));
  const auto kept = draw > Each(4 * kDraws) * move.take * move.take;
  return hn::IfThenElse(kept, hn::Neg(square), Each(kUnknownLength));
}

// One side's words. The lanes beyond kCount repeat them, and are not stored.
template <std::size_t kCount>
class Words {
 public:
  HWY_INLINE Words(GloveSide side, const Cell* cells, std::uint16_t Cell::*place) {
    alignas(16) float all[kGroupCells][kGloveScalars];
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kGroupCells; ++i) {
      const std::size_t word = cells[i % kCount].*place;
      vectors_[i] = side.vectors.data() + word * side.vectors.stride();
      scalars_[i] = side.scalars.data() + word * kFloatsPerLine;
      std::memcpy(all[i], scalars_[i], sizeof(all[i]));
    }
    hn::LoadInterleaved4(kGroup, all[0], bias_, vector_sum_, bias_sum_, square_);
    square_ = hn::Neg(square_);
    if (HWY_UNLIKELY(!hn::AllTrue(kGroup, square_ > Each(0)))) Measure(side.vectors.stride());
  }

  [[nodiscard]] HWY_INLINE float* vector(std::size_t i) const { return vectors_[i]; }
  [[nodiscard]] HWY_INLINE ByCell bias() const { return bias_; }
  [[nodiscard]] HWY_INLINE ByCell square() const { return square_; }

  // However high the rate, the decay at most halves a vector.
  [[nodiscard]] HWY_INLINE Move MoveFor(ByCell gradient, ByCell decay, float rate) const {
    const ByCell own_rate = Each(rate) / hn::Sqrt(vector_sum_);
    return {hn::Max(hn::NegMulAdd(own_rate, decay, Each(1)), Each(0.5F)), own_rate * gradient};
  }

  // Moves the biases, gathers both sums, and works out the squared lengths after the move.
  HWY_INLINE void Advance(ByCell gradient, ByCell gathered, Move move, ByCell product,
                          ByCell partner_square) const {
    const ByCell square = hn::MulAdd(
        move.keep * move.keep, square_,
        move.take * hn::MulSub(move.take, partner_square, move.keep * (product + product)));
    alignas(16) float all[kGroupCells][kGloveScalars];
    hn::StoreInterleaved4(
        bias_ - gradient / hn::Sqrt(bias_sum_), hn::MulAdd(gathered, partner_square, vector_sum_),
        hn::MulAdd(gradient, gradient, bias_sum_), LengthToKeep(square, move), kGroup, all[0]);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kCount; ++i) std::memcpy(scalars_[i], all[i], sizeof(all[i]));
  }

 private:
  HWY_INLINE void Measure(std::size_t width) {
    alignas(16) float squares[kGroupCells];
    hn::Store(square_, kGroup, squares);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kCount; ++i) {
      if (squares[i] <= 0) squares[i] = Dot(vectors_[i], vectors_[i], width);
    }
    square_ = hn::Load(kGroup, squares);
  }

  float* vectors_[kGroupCells];
  float* scalars_[kGroupCells];
  ByCell bias_;
  ByCell vector_sum_;
  ByCell bias_sum_;
  ByCell square_;
};

// How many cells from the first, up to a group, share no word.
HWY_INLINE std::size_t Unrelated(const Cell* cells) {
#pragma GCC unroll 4
  for (std::size_t i = 1; i < kGroupCells; ++i) {
#pragma GCC unroll 4
    for (std::size_t j = 0; j < i; ++j) {
      if (HWY_UNLIKELY(cells[i].row == cells[j].row || cells[i].column == cells[j].column))
        return i;
    }
  }
  return kGroupCells;
}

struct Fit {
  GloveSide rows;
  GloveSide columns;
  GloveConstants constants;
  std::span<const Cell> cells;
  CellBatch batch;  // Its powers are the weights.
};

// A row stays for several cells, and fetching it again for each would cost a tenth of the time.
template <std::size_t kCount>
HWY_INLINE void PrefetchNewRows(GloveSide side, const Cell* coming, const Cell* before) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kCount; ++i) {
    if (coming[i].row == before[i].row) continue;
    PrefetchLine(side.scalars.data() + coming[i].row * kFloatsPerLine);
    Prefetch(side.vectors.data() + coming[i].row * side.vectors.stride(), side.vectors.stride());
  }
}

// Trains kCount cells from cells[first], and returns twice their losses. Each gets the bits
// that it would get alone.
template <std::size_t kCount>
HWY_INLINE ByCell TrainGroup(const Fit& fit, std::size_t first) {
  const std::size_t width = fit.rows.vectors.stride();
  const Cell* const cells = &fit.cells[first];
  const Words<kCount> rows(fit.rows, cells, &Cell::row);
  const Words<kCount> columns(fit.columns, cells, &Cell::column);
  Vec sums[kGroupCells];
  for (Vec& sum : sums) sum = Zero();
  for (std::size_t k = 0; k < width; k += kLanes) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kCount; ++i) {
      sums[i] = hn::MulAdd(Load(rows.vector(i) + k), Load(columns.vector(i) + k), sums[i]);
    }
  }
  GatherSums<kGroupCells>(sums);
  alignas(64) float totals[kLanes];
  Store(sums[0], totals);
  const ByCell product = hn::Load(kGroup, totals);

  const auto of_cells = [&](const float* values) HWY_ATTR {
    alignas(16) float some[kGroupCells] = {};
    std::memcpy(some, values + first % kBatchCells, kCount * sizeof(float));
    return hn::Load(kGroup, some);
  };
  const ByCell error = product + (rows.bias() + columns.bias() - of_cells(fit.batch.logs));
  const ByCell weight = of_cells(fit.batch.powers);
  const ByCell gradient = weight * error;
  const ByCell decay = weight * Each(fit.constants.decay);
  const float rate = fit.constants.rate;
  Move w = rows.MoveFor(gradient, decay, rate * fit.constants.pace);
  Move v = columns.MoveFor(gradient, decay, rate * fit.constants.pace);

  // A step that would carry the product past its target is cut short, so none can feed on itself.
  const ByCell reach = hn::Abs(hn::MulAdd(w.take, columns.square(), v.take * rows.square()));
  if (const auto over = reach > hn::Abs(error); HWY_UNLIKELY(!hn::AllFalse(kGroup, over))) {
    const ByCell share = hn::IfThenElse(over, hn::Abs(error) / reach, Each(1));
    w.take *= share;
    v.take *= share;
  }
  alignas(16) float keeps[2][kGroupCells];
  alignas(16) float takes[2][kGroupCells];
  hn::Store(w.keep, kGroup, keeps[0]);
  hn::Store(v.keep, kGroup, keeps[1]);
  hn::Store(w.take, kGroup, takes[0]);
  hn::Store(v.take, kGroup, takes[1]);

  // The memory is idle while those are found.
  const bool ends = first + kLookAhead + kCount > fit.cells.size();
  const Cell* const coming = ends ? cells : cells + kLookAhead;
  PrefetchNewRows<kCount>(fit.rows, coming, ends ? cells : coming - kGloveGroupCells);
  const float* coming_columns[kCount];
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kCount; ++i) {
    coming_columns[i] = fit.columns.vectors.data() + coming[i].column * width;
    PrefetchLine(fit.columns.scalars.data() + coming[i].column * kFloatsPerLine);
  }
  for (std::size_t k = 0; k < width; k += kLanes) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kCount; ++i) {
      PrefetchLine(coming_columns[i] + k);
      const Vec row = LoadOnce(rows.vector(i) + k);
      const Vec column = LoadOnce(columns.vector(i) + k);
      Store(hn::NegMulAdd(All(takes[0][i]), column, All(keeps[0][i]) * row), rows.vector(i) + k);
      Store(hn::NegMulAdd(All(takes[1][i]), row, All(keeps[1][i]) * column), columns.vector(i) + k);
    }
  }
  const ByCell gathered =
      gradient * gradient * Each(rate * rate / static_cast<float>(fit.rows.vectors.columns()));
  rows.Advance(gradient, gathered, w, product, columns.square());
  columns.Advance(gradient, gathered, v, product, rows.square());
  return gradient * error;
}

// Of `count` cells, which is at most kCount.
template <std::size_t kCount = kGroupCells>
HWY_INLINE ByCell TrainSome(const Fit& fit, std::size_t first, std::size_t count) {
  if constexpr (kCount > 1) {
    if (HWY_UNLIKELY(count < kCount)) return TrainSome<kCount - 1>(fit, first, count);
  }
  return TrainGroup<kCount>(fit, first);
}

}  // namespace

LossSum TrainGloveCells(std::span<const Cell> cells, GloveSide rows, GloveSide columns,
                        GloveConstants constants) {
  Fit fit;
  fit.rows = rows;
  fit.columns = columns;
  fit.constants = constants;
  fit.cells = cells;
  const float log_scale = -constants.exponent * std::log(constants.x_max);
  double loss = 0;
  for (std::size_t i = 0; i < cells.size();) {
    const std::size_t end = std::min(i + kBatchCells, cells.size());
    FillBatch(cells.subspan(i, end - i), constants.exponent, log_scale, fit.batch);
    for (std::size_t k = 0; k < end - i; k += kLanes) {
      const Vec weight = hn::MulAdd(Load(fit.batch.powers + k), All(constants.weight_scale),
                                    All(constants.weight_base));
      Store(hn::Min(weight, All(constants.weight_cap)), fit.batch.powers + k);
    }
    for (std::size_t next = end; next < std::min(end + kBatchCells, cells.size());
         next += kCellsPerLine) {
      __builtin_prefetch(&cells[next]);
    }
    ByCell losses = Each(0);
    while (i < end) {
      const std::size_t count = i + kGroupCells <= end ? Unrelated(&cells[i]) : 1;
      losses += TrainSome(fit, i, count);
      i += count;
    }
    loss += hn::GetLane(hn::SumOfLanes(kGroup, losses)) / 2;
  }
  return {loss, static_cast<double>(cells.size())};
}

}  // namespace wordshard::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wordshard {

HWY_EXPORT(TrainGloveCells);
LossSum TrainGloveCells(std::span<const Cell> cells, GloveSide rows, GloveSide columns,
                        GloveConstants constants) {
  return HWY_DYNAMIC_DISPATCH(TrainGloveCells)(cells, rows, columns, constants);
}

}  // namespace wordshard
#endif
