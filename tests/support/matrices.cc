#include "support/matrices.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace wordshard {

Matrix RandomMatrix(std::size_t rows, std::size_t columns, Rng& rng, float radius) {
  Matrix matrix(rows, columns);
  for (std::size_t i = 0; i < rows; ++i) {
    for (float& value : matrix.row(i)) value = rng.Around(radius);
  }
  return matrix;
}

Matrix MatrixOf(const std::vector<std::vector<float>>& rows) {
  Matrix matrix(rows.size(), rows[0].size());
  for (std::size_t i = 0; i < rows.size(); ++i) std::ranges::copy(rows[i], matrix.row(i).begin());
  return matrix;
}

double PlainDot(std::span<const float> a, std::span<const float> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

testing::AssertionResult Near(ConstMatrixView got, ConstMatrixView want, double tolerance) {
  if (got.rows() != want.rows() || got.columns() != want.columns()) {
    return testing::AssertionFailure() << "the shapes differ";
  }
  for (std::size_t i = 0; i < got.padded().size(); ++i) {
    if (std::abs(got.data()[i] - want.data()[i]) <= tolerance) continue;
    return testing::AssertionFailure()
           << "row " << i / got.stride() << ", column " << i % got.stride() << " is "
           << got.data()[i] << ", not " << want.data()[i];
  }
  return testing::AssertionSuccess();
}

}  // namespace wordshard
