#include "wordshard/streams/merge_rule.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "wordshard/base/random.h"
#include "wordshard/kernels/products.h"
#include "wordshard/kernels/rows.h"

namespace wordshard {
namespace {

constexpr std::size_t kDirections = 8;
// A merge arrives a beat late. It can overshoot by 1 / this, and twice would diverge.
constexpr float kDelayMargin = 1.2F;
// The other eigenvalues are far from equal, so their mean understates the stiffer ones.
constexpr float kOtherDirectionsMargin = 3;

void Orthonormalize(MatrixView rows) {
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    float* const row = rows.row(i).data();
    for (int pass = 0; pass < 2; ++pass) {  // Once leaves rounding errors in a nearly spanned row.
      for (std::size_t j = 0; j < i; ++j) {
        const float* const earlier = rows.row(j).data();
        AddScaledRow(-DotRows(row, earlier, rows.stride()), earlier, row, rows.stride());
      }
      NormalizeRows(rows.Slice(i, 1));
    }
  }
}

}  // namespace

float MergeFactor(float curvature, int replicas) {
  const auto count = static_cast<float>(replicas);
  if (curvature < 0.05F) return 1 - curvature * (1 - 1 / count) / 2;
  return (1 - std::exp(-curvature)) / (count * (1 - std::exp(-curvature / count)));
}

MergeRule::MergeRule(std::size_t dim, float stiffness, bool late)
    : stiffness_(late ? kDelayMargin * stiffness : stiffness),
      other_directions_margin_(late ? kOtherDirectionsMargin : kOtherDirectionsMargin / 2),
      directions_(std::min(kDirections, dim), dim),
      eigenvalues_(directions_.rows()) {
  Rng rng({StableHash("directions")});
  for (std::size_t i = 0; i < directions_.rows(); ++i) {
    for (float& value : directions_.row(i)) value = rng.Around(1);
  }
  Orthonormalize(directions_.view());
}

MergeRule MergeRule::Mean(std::size_t dim) {
  MergeRule rule(dim, 1);
  rule.always_mean_ = true;
  return rule;
}

void MergeRule::Estimate(ConstMatrixView partners) {
  const MatrixView directions = directions_.view();
  const std::size_t width = partners.stride();
  const float trace = DotRows(partners.data(), partners.data(), partners.rows() * width);
  if (!(trace > 0)) return;

  Matrix projections(directions.rows(), partners.rows());
  const auto project = [&] {
    Multiply(directions, Form::kPlain, partners, Form::kTransposed, projections.view());
  };
  for (int step = 0; step < 2; ++step) {
    project();
    // A little of each old direction stays, so that one which no partner has is not lost.
    for (float& value : projections.view().padded()) value /= trace;
    for (float& value : directions.padded()) value *= 1e-5F;
    Multiply(projections.view(), Form::kPlain, partners, Form::kPlain, directions, true);
    Orthonormalize(directions);
  }
  project();
  const auto samples = static_cast<float>(partners.rows());
  float others = trace / samples;
  for (std::size_t i = 0; i < eigenvalues_.size(); ++i) {
    const float* const along = projections.row(i).data();
    others -= eigenvalues_[i] = DotRows(along, along, projections.view().stride()) / samples;
  }
  const std::size_t other_count = std::max<std::size_t>(1, partners.columns() - directions.rows());
  mean_other_eigenvalue_ = std::max(others, 0.0F) / static_cast<float>(other_count);
}

void MergeRule::Apply(float* summed_change, float summed_curvature, int replicas) const {
  if (replicas < 2) return;
  const std::size_t width = directions_.view().stride();
  if (always_mean_) {
    return AddScaledRow(1 / static_cast<float>(replicas) - 1, summed_change, summed_change, width);
  }
  const float curvature = stiffness_ * summed_curvature;
  const float elsewhere =
      MergeFactor(other_directions_margin_ * curvature * mean_other_eigenvalue_, replicas);
  std::array<float, kDirections> along{};
  for (std::size_t i = 0; i < eigenvalues_.size(); ++i) {
    along[i] = DotRows(summed_change, directions_.row(i).data(), width) *
               (MergeFactor(curvature * eigenvalues_[i], replicas) - elsewhere);
  }
  AddScaledRow(elsewhere - 1, summed_change, summed_change, width);
  for (std::size_t i = 0; i < eigenvalues_.size(); ++i) {
    AddScaledRow(along[i], directions_.row(i).data(), summed_change, width);
  }
}

}  // namespace wordshard
