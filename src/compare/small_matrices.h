// Decompositions of small square matrices, in doubles. Only their source file includes Eigen.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace wordshard {

struct SquareMatrix {
  explicit SquareMatrix(std::size_t side) : size(side), values(side * side) {}
  [[nodiscard]] double& at(std::size_t row, std::size_t column) {
    return values[row * size + column];
  }

  std::size_t size;
  std::vector<double> values;
};

// U Vᵀ, where the matrix is U Σ Vᵀ.
[[nodiscard]] SquareMatrix NearestOrthogonal(const SquareMatrix& matrix);
// The shortest x that brings `matrix` x nearest to `right`, so the matrix may be singular.
[[nodiscard]] std::vector<double> Solve(const SquareMatrix& matrix, std::span<const double> right);

}  // namespace wordshard
