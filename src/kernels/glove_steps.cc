#include "wordshard/kernels/glove_steps.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/glove_steps.cc"
#include <hwy/foreach_target.h>

#include "kernels/cell_batch-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wordshard::HWY_NAMESPACE {
namespace {

constexpr std::size_t kLookAhead = 8;  // Cells.

struct Word {
  float* vector;
  float* scalars;
};

HWY_INLINE Word WordOf(GloveSide side, std::size_t row, std::size_t width) {
  return {side.vectors.data() + row * width, side.scalars.data() + row * kFloatsPerLine};
}

// Moves the bias, gathers both sums, and returns how much of the partner's vector to subtract.
// `brakes` are 1 / sqrt of the vector's sum and of the bias's.
HWY_INLINE float Advance(float* scalars, const float* brakes, float gradient,
                         const GloveConstants& constants, float partner_mean_square) {
  const float step = constants.rate * gradient;
  const float scale = step * (constants.pace * brakes[0]);
  scalars[kGloveBias] -= gradient * brakes[1];
  scalars[kGloveVectorSum] += step * step * partner_mean_square;
  scalars[kGloveBiasSum] += gradient * gradient;
  scalars[kGloveUsed] = 1;
  return scale;
}

HWY_INLINE bool ShareAWord(const Cell* group) {
  int shared = 0;
  for (std::size_t i = 1; i < kGloveGroupCells; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      shared +=
          (group[i].row == group[j].row ? 1 : 0) + (group[i].column == group[j].column ? 1 : 0);
    }
  }
  return shared > 0;
}

struct Fit {
  GloveSide rows;
  GloveSide columns;
  GloveConstants constants;
};

// Trains kCount cells from cells[first], and returns their loss. Each gets the bits that it would
// get alone.
template <std::size_t kCount>
HWY_INLINE float TrainGroup(const Fit& fit, std::span<const Cell> cells, std::size_t first,
                            const CellBatch& batch) {
  const std::size_t width = fit.rows.vectors.stride();
  const float per_coordinate = 1 / static_cast<float>(fit.rows.vectors.columns());
  Word w[kCount];
  Word v[kCount];
  const float* coming_w[kCount];
  const float* coming_v[kCount];
  Vec sums[3 * kCount];                      // For each cell: w.v, w.w and v.v.
  alignas(64) float brakes[kFloatsPerLine];  // For each cell: two of w's and two of v's.
  if constexpr (4 * kCount < kFloatsPerLine) std::ranges::fill(brakes, 1);
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kCount; ++i) {
    w[i] = WordOf(fit.rows, cells[first + i].row, width);
    v[i] = WordOf(fit.columns, cells[first + i].column, width);
    const Cell coming = cells[std::min(first + i + kLookAhead, cells.size() - 1)];
    const Word next_w = WordOf(fit.rows, coming.row, width);
    const Word next_v = WordOf(fit.columns, coming.column, width);
    PrefetchLine(next_w.scalars);
    PrefetchLine(next_v.scalars);
    coming_w[i] = next_w.vector;
    coming_v[i] = next_v.vector;
    sums[3 * i] = sums[3 * i + 1] = sums[3 * i + 2] = Zero();
    std::copy_n(w[i].scalars + kGloveVectorSum, 2, brakes + 4 * i);
    std::copy_n(v[i].scalars + kGloveVectorSum, 2, brakes + 4 * i + 2);
  }
  // These slow instructions finish while the products run.
  for (std::size_t i = 0; i < 4 * kCount; i += kLanes) {
    Store(All(1) / hn::Sqrt(Load(brakes + i)), brakes + i);
  }
  for (std::size_t k = 0; k < width; k += kLanes) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kCount; ++i) {
      PrefetchLine(coming_v[i] + k);
      const Vec row = Load(w[i].vector + k);
      const Vec column = Load(v[i].vector + k);
      sums[3 * i] = hn::MulAdd(row, column, sums[3 * i]);
      sums[3 * i + 1] = hn::MulAdd(row, row, sums[3 * i + 1]);
      sums[3 * i + 2] = hn::MulAdd(column, column, sums[3 * i + 2]);
    }
  }
  GatherSums<3 * kCount>(sums);
  alignas(64) float totals[kFloatsPerLine];
  for (std::size_t i = 0; i < 3 * kCount; i += kLanes) Store(sums[i / kLanes], totals + i);

  float loss = 0;
  float w_scales[kCount];
  float v_scales[kCount];
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kCount; ++i) {
    const std::size_t place = (first + i) % kBatchCells;
    const float error =
        totals[3 * i] + (w[i].scalars[kGloveBias] + v[i].scalars[kGloveBias] - batch.logs[place]);
    const float gradient = batch.powers[place] * error;
    loss += 0.5F * gradient * error;
    w_scales[i] = Advance(w[i].scalars, brakes + 4 * i, gradient, fit.constants,
                          totals[3 * i + 2] * per_coordinate);
    v_scales[i] = Advance(v[i].scalars, brakes + 4 * i + 2, gradient, fit.constants,
                          totals[3 * i + 1] * per_coordinate);
    // A step that would carry the product past its target is cut short, so none can feed on itself.
    const float reach = std::abs(w_scales[i] * totals[3 * i + 2] + v_scales[i] * totals[3 * i + 1]);
    if (HWY_UNLIKELY(reach > std::abs(error))) {
      w_scales[i] *= std::abs(error) / reach;
      v_scales[i] *= std::abs(error) / reach;
    }
  }
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kCount; ++i) {
    for (std::size_t k = 0; k < width; k += kLanes) {
      PrefetchLine(coming_w[i] + k);
      const Vec old_w = Load(w[i].vector + k);
      const Vec old_v = Load(v[i].vector + k);
      Store(hn::NegMulAdd(All(w_scales[i]), old_v, old_w), w[i].vector + k);
      Store(hn::NegMulAdd(All(v_scales[i]), old_w, old_v), v[i].vector + k);
    }
  }
  return loss;
}

}  // namespace

LossSum TrainGloveCells(std::span<const Cell> cells, GloveSide rows, GloveSide columns,
                        GloveConstants constants) {
  const Fit fit = {rows, columns, constants};
  const float log_scale = -constants.exponent * std::log(constants.x_max);
  double loss = 0;
  CellBatch batch;
  for (std::size_t i = 0; i < cells.size();) {
    const std::size_t end = std::min(i + kBatchCells, cells.size());
    FillBatch(cells.subspan(i, end - i), constants.exponent, log_scale, batch);
    for (std::size_t k = 0; k < end - i; k += kLanes) {  // The powers become the weights.
      const Vec weight = hn::MulAdd(Load(batch.powers + k), All(constants.weight_scale),
                                    All(constants.weight_base));
      Store(hn::Min(weight, All(constants.weight_cap)), batch.powers + k);
    }
    while (i < end) {
      const bool together = i + kGloveGroupCells <= end && !ShareAWord(&cells[i]);
      loss += together ? TrainGroup<kGloveGroupCells>(fit, cells, i, batch)
                       : TrainGroup<1>(fit, cells, i, batch);
      i += together ? kGloveGroupCells : 1;
    }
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
