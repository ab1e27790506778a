// A quick first pass of a search for near rows, which rules out all but a few and loses none.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "wordshard/base/matrix.h"

namespace wordshard {

inline constexpr int kByteOfZero = 128;

// How a unit vector is held: as numbers to multiply by `step`, which then lie within `error` of it.
struct Rounding {
  float step = 0;
  float error = 0;
};

// Writes scale * row as whole numbers from -127 to 127, each plus kByteOfZero.
[[nodiscard]] Rounding RoundToBytes(const float* row, float scale, std::uint8_t* bytes,
                                    std::size_t width);

// Each pointer is to a row of a Matrix, with a column for each query.
struct Screen {
  const float* offsets;
  const float* steps;
  const float* bars;  // Infinite in the padding.
  std::size_t width;
  float error_weight;
};

// Calls pass(row, query) wherever
//   (sum - offset) * the query's step * the row's step + error_weight * the row's error >= bar.
// `sums` has screen.width numbers for each row. `pass` may raise the bars.
using Pass = std::function<void(std::size_t, std::size_t)>;
void ScreenRows(const std::int32_t* sums, std::span<const Rounding> rows, const Screen& screen,
                const Pass& pass);
void ScreenRows(const float* sums, std::span<const Rounding> rows, const Screen& screen,
                const Pass& pass);

}  // namespace wordshard
