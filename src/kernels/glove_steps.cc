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

constexpr std::size_t kLookAhead = 6;  // Cells.

struct Word {
  float* vector;
  float* scalars;
};

HWY_INLINE Word WordOf(GloveSide side, std::size_t row, std::size_t width) {
  return {side.vectors.data() + row * width, side.scalars.data() + row * kFloatsPerLine};
}

// Moves the bias, gathers both sums, and returns how much of the partner's vector to subtract.
HWY_INLINE float Advance(float* scalars, float gradient, float rate, float partner_mean_square) {
  const float step = rate * gradient;
  const float scale = step / std::sqrt(scalars[kGloveVectorSum]);
  scalars[kGloveBias] -= gradient / std::sqrt(scalars[kGloveBiasSum]);
  scalars[kGloveVectorSum] += step * step * partner_mean_square;
  scalars[kGloveBiasSum] += gradient * gradient;
  scalars[kGloveUsed] = 1;
  return scale;
}

}  // namespace

LossSum TrainGloveCells(std::span<const Cell> cells, GloveSide rows, GloveSide columns,
                        GloveConstants constants) {
  const std::size_t width = rows.vectors.stride();
  const float per_coordinate = 1 / static_cast<float>(rows.vectors.columns());
  const float log_scale = -constants.exponent * std::log(constants.x_max);
  double loss = 0;
  CellBatch batch;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (i % kBatchCells == 0) {
      FillBatch(cells.subspan(i, std::min(kBatchCells, cells.size() - i)), constants.exponent,
                log_scale, batch);
    }
    const Word w = WordOf(rows, cells[i].row, width);
    const Word v = WordOf(columns, cells[i].column, width);
    const Cell coming = cells[std::min(i + kLookAhead, cells.size() - 1)];
    const Word next_w = WordOf(rows, coming.row, width);
    const Word next_v = WordOf(columns, coming.column, width);
    PrefetchLine(next_w.scalars);
    PrefetchLine(next_v.scalars);

    Vec sums[3] = {Zero(), Zero(), Zero()};
    for (std::size_t k = 0; k < width; k += kLanes) {
      PrefetchLine(next_w.vector + k);
      sums[0] = hn::MulAdd(Load(w.vector + k), Load(v.vector + k), sums[0]);
      sums[1] = hn::MulAdd(Load(w.vector + k), Load(w.vector + k), sums[1]);
      sums[2] = hn::MulAdd(Load(v.vector + k), Load(v.vector + k), sums[2]);
    }
    const float error = Total(sums[0]) + (w.scalars[kGloveBias] + v.scalars[kGloveBias] -
                                          batch.logs[i % kBatchCells]);
    const float gradient = std::min(batch.powers[i % kBatchCells], 1.0F) * error;
    loss += 0.5F * gradient * error;
    const Vec w_scale =
        All(Advance(w.scalars, gradient, constants.rate, Total(sums[2]) * per_coordinate));
    const Vec v_scale =
        All(Advance(v.scalars, gradient, constants.rate, Total(sums[1]) * per_coordinate));
    for (std::size_t k = 0; k < width; k += kLanes) {
      PrefetchLine(next_v.vector + k);
      const Vec old_w = Load(w.vector + k);
      const Vec old_v = Load(v.vector + k);
      Store(hn::NegMulAdd(w_scale, old_v, old_w), w.vector + k);
      Store(hn::NegMulAdd(v_scale, old_w, old_v), v.vector + k);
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
