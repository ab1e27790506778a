#include "compare/small_matrices.h"

#define EIGEN_DONT_PARALLELIZE
#include <Eigen/SVD>

#include "wordshard/base/error.h"

namespace wordshard {
namespace {

using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

auto Decomposed(const SquareMatrix& matrix) {
  constexpr int kParts = Eigen::ComputeFullU | Eigen::ComputeFullV;
  const auto size = static_cast<Eigen::Index>(matrix.size);
  const Eigen::MatrixXd copy = Eigen::Map<const RowMajor>(matrix.values.data(), size, size);
#if EIGEN_VERSION_AT_LEAST(3, 4, 90)
  Eigen::BDCSVD<Eigen::MatrixXd, kParts> parts(copy);
#else
  Eigen::BDCSVD<Eigen::MatrixXd> parts(copy, kParts);
#endif
  if (parts.info() != Eigen::Success) throw Error("the vectors' values are too large to compare.");
  return parts;
}

}  // namespace

SquareMatrix NearestOrthogonal(const SquareMatrix& matrix) {
  const auto parts = Decomposed(matrix);
  SquareMatrix nearest(matrix.size);
  Eigen::Map<RowMajor>(nearest.values.data(), parts.rows(), parts.cols()) =
      parts.matrixU() * parts.matrixV().transpose();
  return nearest;
}

std::vector<double> Solve(const SquareMatrix& matrix, std::span<const double> right) {
  const auto parts = Decomposed(matrix);
  const Eigen::VectorXd solution =
      parts.solve(Eigen::Map<const Eigen::VectorXd>(right.data(), parts.rows()));
  return {solution.begin(), solution.end()};
}

}  // namespace wordshard
