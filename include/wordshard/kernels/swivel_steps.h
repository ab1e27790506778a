// The parts of Swivel's step that lie between and after its matrix products.
#pragma once

#include <span>

#include "wordshard/base/matrix.h"
#include "wordshard/kernels/cell.h"
#include "wordshard/kernels/rows.h"

namespace wordshard {

inline constexpr float kNoHinge =
    -1e6F;  // A product so low that the hinge has no loss and no slope.

struct SwivelTile {
  MatrixView products;
  std::size_t first_row = 0;  // Of the tile within its block.
  std::size_t first_column = 0;
  std::span<const Cell> cells;  // Those in the tile.
  // A cell's PMI is log(count) less its row's offset and its column's. Both start at the tile, and
  // the columns' are aligned like a matrix row.
  const float* row_offsets = nullptr;
  const float* column_offsets = nullptr;
  float confidence_base = 0;
  float confidence_scale = 0;
  float confidence_exponent = 0;
  const float* column_weights = nullptr;  // Of the hinge, if not 1. Aligned like the offsets.
};

// Returns the tile's loss, and finds its derivative by each product. The derivatives go to
// `packed`, with the products' stride, or replace the products if that is null.
double SwivelErrors(const SwivelTile& tile, Bfloat16* packed);

// With g = scale x gradient: sum += g^2, and then value -= rate x g / sqrt(sum).
void AdaGradStep(ConstMatrixView gradients, float scale, float rate, MatrixView values,
                 MatrixView sums);

}  // namespace wordshard
