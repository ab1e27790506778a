// Small matrices for tests, and plain arithmetic to check kernels against.
#pragma once

#include <gtest/gtest.h>

#include <span>
#include <vector>

#include "wordshard/base/matrix.h"
#include "wordshard/base/random.h"

namespace wordshard {

[[nodiscard]] Matrix RandomMatrix(std::size_t rows, std::size_t columns, Rng& rng,
                                  float radius = 1);
[[nodiscard]] Matrix MatrixOf(const std::vector<std::vector<float>>& rows);
[[nodiscard]] double PlainDot(std::span<const float> a, std::span<const float> b);
// Compares the padding too, so that a stray store shows.
[[nodiscard]] testing::AssertionResult Near(ConstMatrixView got, ConstMatrixView want,
                                            double tolerance);

}  // namespace wordshard
