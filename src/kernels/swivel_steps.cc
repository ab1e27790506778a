#include "wordshard/kernels/swivel_steps.h"

#include <algorithm>
#include <cmath>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/swivel_steps.cc"
#include <hwy/foreach_target.h>

#include "kernels/bfloat16-inl.h"
#include "kernels/cell_batch-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wordshard::HWY_NAMESPACE {
namespace {

// The squared loss of the cells that were seen. Takes them out of the hinge's way.
double SeenErrors(const SwivelTile& tile, std::span<float> derivatives) {
  double loss = 0;
  CellBatch batch;
  for (std::size_t i = 0; i < tile.cells.size(); ++i) {
    if (i % kBatchCells == 0) {
      FillBatch(tile.cells.subspan(i, std::min(kBatchCells, tile.cells.size() - i)),
                tile.confidence_exponent, 0, batch);
    }
    const std::size_t row = tile.cells[i].row - tile.first_row;
    const std::size_t column = tile.cells[i].column - tile.first_column;
    float& product = tile.products.row(row)[column];
    const float error =
        product + tile.row_offsets[row] + tile.column_offsets[column] - batch.logs[i % kBatchCells];
    derivatives[i] =
        (tile.confidence_base + tile.confidence_scale * batch.powers[i % kBatchCells]) * error;
    loss += 0.5F * derivatives[i] * error;
    product = kNoHinge;
  }
  return loss;
}

}  // namespace

double SwivelErrors(const SwivelTile& tile, Bfloat16* packed) {
  std::vector<float> seen(tile.cells.size());
  double loss = SeenErrors(tile, seen);

  const std::size_t stride = tile.products.stride();
  const float* const column_offsets = tile.column_offsets;
  const float* const column_weights = tile.column_weights;
  for (std::size_t row = 0; row < tile.products.rows(); ++row) {
    float* const products = tile.products.row(row).data();
    std::fill(products + tile.products.columns(), products + stride, kNoHinge);
    const Vec row_offset = All(tile.row_offsets[row]);
    Vec row_loss = Zero();
    for (std::size_t k = 0; k < stride; k += kLanes) {
      auto [slope, hinge] = LogisticOf(Load(products + k) + row_offset + Load(column_offsets + k));
      if (column_weights != nullptr) {
        slope *= Load(column_weights + k);
        hinge *= Load(column_weights + k);
      }
      row_loss += hinge;
      if (packed != nullptr) {
        StorePacked(slope, packed + row * stride + k);
      } else {
        Store(slope, products + k);
      }
    }
    loss += Total(row_loss);
  }

  for (std::size_t i = 0; i < seen.size(); ++i) {
    const std::size_t at =
        (tile.cells[i].row - tile.first_row) * stride + tile.cells[i].column - tile.first_column;
    if (packed != nullptr) {
      packed[at] = RoundToBfloat16(seen[i]);
    } else {
      tile.products.data()[at] = seen[i];
    }
  }
  return loss;
}

void AdaGradStep(ConstMatrixView gradients, float scale, float rate, MatrixView values,
                 MatrixView sums) {
  for (std::size_t k = 0; k < gradients.padded().size(); k += kLanes) {
    const Vec gradient = Load(gradients.data() + k) * All(scale);
    const Vec sum = hn::MulAdd(gradient, gradient, Load(sums.data() + k));
    Store(sum, sums.data() + k);
    // The padding's sums are zero.
    const Vec step = hn::IfThenZeroElse(sum == Zero(), gradient / hn::Sqrt(sum));
    Store(hn::NegMulAdd(All(rate), step, Load(values.data() + k)), values.data() + k);
  }
}

}  // namespace wordshard::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wordshard {

HWY_EXPORT(SwivelErrors);
double SwivelErrors(const SwivelTile& tile, Bfloat16* packed) {
  return HWY_DYNAMIC_DISPATCH(SwivelErrors)(tile, packed);
}

HWY_EXPORT(AdaGradStep);
void AdaGradStep(ConstMatrixView gradients, float scale, float rate, MatrixView values,
                 MatrixView sums) {
  HWY_DYNAMIC_DISPATCH(AdaGradStep)(gradients, scale, rate, values, sums);
}

}  // namespace wordshard
#endif
