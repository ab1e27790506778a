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

HWY_INLINE ByCell Each(float value) { return hn::Set(kGroup, value); }

// x86 compilers would load it again for each product that uses it.
HWY_INLINE Vec LoadOnce(const float* from) {
  Vec value = Load(from);
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
  asm("" : "+v"(value.raw));
#endif
  return value;
}

// One side's words. The lanes beyond kCount repeat them, and are not stored.
template <std::size_t kCount>
class Words {
 public:
  HWY_INLINE Words(GloveSide side, const Cell* cells, std::uint16_t Cell::*place) {
    alignas(16) float all[kGroupCells][kGloveScalars];
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kGroupCells; ++i) {
      homes_[i] = side.scalars.data() + cells[i % kCount].*place * kFloatsPerLine;
      std::memcpy(all[i], homes_[i], sizeof(all[i]));
    }
    ByCell used;
    hn::LoadInterleaved4(kGroup, all[0], bias_, vector_sum_, bias_sum_, used);
  }

  [[nodiscard]] HWY_INLINE ByCell bias() const { return bias_; }

  // Moves the biases, gathers both sums, and returns how much of each partner's vector to subtract.
  HWY_INLINE ByCell Advance(ByCell gradient, const GloveConstants& constants,
                            ByCell partner_mean_square) const {
    const ByCell step = Each(constants.rate) * gradient;
    alignas(16) float all[kGroupCells][kGloveScalars];
    hn::StoreInterleaved4(hn::NegMulAdd(gradient, Each(1) / hn::Sqrt(bias_sum_), bias_),
                          hn::MulAdd(step * step, partner_mean_square, vector_sum_),
                          hn::MulAdd(gradient, gradient, bias_sum_), Each(1), kGroup, all[0]);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kCount; ++i) std::memcpy(homes_[i], all[i], sizeof(all[i]));
    return step * (Each(constants.pace) * (Each(1) / hn::Sqrt(vector_sum_)));
  }

 private:
  float* homes_[kGroupCells];
  ByCell bias_;
  ByCell vector_sum_;
  ByCell bias_sum_;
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

// Trains kCount cells from cells[first], and returns twice their losses. Each gets the bits that it
// would get alone.
template <std::size_t kCount>
HWY_INLINE ByCell TrainGroup(const Fit& fit, std::size_t first) {
  const std::size_t width = fit.rows.vectors.stride();
  const Cell* const cells = &fit.cells[first];
  float* w[kCount];
  float* v[kCount];
  Vec sums[3 * kGroupCells];  // Each cell's w.v, then each one's w.w, and then v.v.
  for (Vec& sum : sums) sum = Zero();
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kCount; ++i) {
    w[i] = fit.rows.vectors.data() + cells[i].row * width;
    v[i] = fit.columns.vectors.data() + cells[i].column * width;
  }
  for (std::size_t k = 0; k < width; k += kLanes) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kCount; ++i) {
      const Vec row = LoadOnce(w[i] + k);
      const Vec column = LoadOnce(v[i] + k);
      sums[i] = hn::MulAdd(row, column, sums[i]);
      sums[kGroupCells + i] = hn::MulAdd(row, row, sums[kGroupCells + i]);
      sums[2 * kGroupCells + i] = hn::MulAdd(column, column, sums[2 * kGroupCells + i]);
    }
  }
  const Words<kCount> rows(fit.rows, cells, &Cell::row);
  const Words<kCount> columns(fit.columns, cells, &Cell::column);
  GatherSums<3 * kGroupCells>(sums);
  alignas(64) float totals[kFloatsPerLine];
  for (std::size_t i = 0; i < 3 * kGroupCells; i += kLanes) Store(sums[i / kLanes], totals + i);
  const ByCell w_squares = hn::Load(kGroup, totals + kGroupCells);
  const ByCell v_squares = hn::Load(kGroup, totals + 2 * kGroupCells);

  const auto of_cells = [&](const float* values) HWY_ATTR {
    alignas(16) float some[kGroupCells] = {};
    std::memcpy(some, values + first % kBatchCells, kCount * sizeof(float));
    return hn::Load(kGroup, some);
  };
  const ByCell error =
      hn::Load(kGroup, totals) + (rows.bias() + columns.bias() - of_cells(fit.batch.logs));
  const ByCell gradient = of_cells(fit.batch.powers) * error;
  const ByCell per_coordinate = Each(1 / static_cast<float>(fit.rows.vectors.columns()));
  ByCell w_scales = rows.Advance(gradient, fit.constants, v_squares * per_coordinate);
  ByCell v_scales = columns.Advance(gradient, fit.constants, w_squares * per_coordinate);

  // The memory is idle while those are found. A row stays for several cells, and fetching it again
  // for each would cost a tenth of the time.
  const bool ends = first + kLookAhead + kCount > fit.cells.size();
  const Cell* const coming = ends ? cells : cells + kLookAhead;
  const Cell* const before = ends ? cells : coming - kGloveGroupCells;
  const float* coming_v[kCount];
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kCount; ++i) {
    coming_v[i] = fit.columns.vectors.data() + coming[i].column * width;
    PrefetchLine(fit.columns.scalars.data() + coming[i].column * kFloatsPerLine);
    if (coming[i].row == before[i].row) continue;
    PrefetchLine(fit.rows.scalars.data() + coming[i].row * kFloatsPerLine);
    Prefetch(fit.rows.vectors.data() + coming[i].row * width, width);
  }

  // A step that would carry the product past its target is cut short, so none can feed on itself.
  const ByCell reach = hn::Abs(hn::MulAdd(w_scales, v_squares, v_scales * w_squares));
  if (const auto over = reach > hn::Abs(error); HWY_UNLIKELY(!hn::AllFalse(kGroup, over))) {
    const ByCell share = hn::IfThenElse(over, hn::Abs(error) / reach, Each(1));
    w_scales *= share;
    v_scales *= share;
  }
  alignas(16) float scales[2][kGroupCells];
  hn::Store(w_scales, kGroup, scales[0]);
  hn::Store(v_scales, kGroup, scales[1]);
  for (std::size_t k = 0; k < width; k += kLanes) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kCount; ++i) {
      PrefetchLine(coming_v[i] + k);
      const Vec old_w = Load(w[i] + k);
      const Vec old_v = Load(v[i] + k);
      Store(hn::NegMulAdd(All(scales[0][i]), old_v, old_w), w[i] + k);
      Store(hn::NegMulAdd(All(scales[1][i]), old_w, old_v), v[i] + k);
    }
  }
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
