// GloVe's AdaGrad step, applied to the cells of a block in turn.
#pragma once

#include <span>

#include "wordshard/base/matrix.h"
#include "wordshard/kernels/cell.h"
#include "wordshard/kernels/loss_sum.h"

namespace wordshard {

// What each word has besides its vector. One AdaGrad sum serves the whole vector: it gathers the
// mean squared step of the coordinates.
enum GloveScalar { kGloveBias, kGloveVectorSum, kGloveBiasSum, kGloveLength, kGloveScalars };

// A step leaves minus the vector's squared length in kGloveLength, so that the next need not
// measure it. Any value that is not negative means that it must, and 0 that the word has had no
// step. Whatever else moves the vector must renew it.
inline constexpr float kUnknownLength = 1;

struct GloveSide {
  MatrixView vectors;
  MatrixView scalars;
};

// A cell's weight is base + scale x (count / x_max) ^ exponent, up to the cap.
struct GloveConstants {
  float rate = 0;
  float x_max = 0;
  float exponent = 0;
  float weight_base = 0;
  float weight_scale = 1;
  float weight_cap = 1;
  float pace = 1;   // Scales a vector's step, but not what its sum gathers.
  float decay = 0;  // Times a cell's weight, it is the penalty on half its squared lengths.
};

// This many cells in a row are trained at once, which is faster, if they share no word. The result
// is the same.
inline constexpr std::size_t kGloveGroupCells = 4;

// A step that would carry a cell's product past its target is cut short. The loss is half the
// weighted squared error.
LossSum TrainGloveCells(std::span<const Cell> cells, GloveSide rows, GloveSide columns,
                        GloveConstants constants);

}  // namespace wordshard
