// Arithmetic on single rows. Each pointer is to a row of a Matrix, and `width` is its stride.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "wordshard/base/matrix.h"

namespace wordshard {

// The top half of a float: its range, with 8 bits of precision.
using Bfloat16 = std::uint16_t;

[[nodiscard]] inline Bfloat16 RoundToBfloat16(float value) {
  return static_cast<Bfloat16>((std::bit_cast<std::uint32_t>(value) + 0x8000) >> 16);
}

[[nodiscard]] float DotRows(const float* a, const float* b, std::size_t width);
// to += scale * from.
void AddScaledRow(float scale, const float* from, float* to, std::size_t width);
// Scales each row to length 1. A row of zeros stays so.
void NormalizeRows(MatrixView matrix);

// These round to nearest. A Bfloat16 row needs no alignment.
void PackRow(const float* from, Bfloat16* to, std::size_t width);
void PackDifference(const float* a, const float* b, Bfloat16* a_minus_b, std::size_t width);
void AddPackedRow(const Bfloat16* from, float* to, std::size_t width);
// base += merged, and row += merged - own.
void ApplyMergedChange(const Bfloat16* merged, const Bfloat16* own, float* base, float* row,
                       std::size_t width);

}  // namespace wordshard
