// How the changes that several replicas made to one row are joined.
//
// A rare row needs their sum. A frequent one needs their mean, but only along the few directions in
// which each replica has already converged, where a sum would overshoot.
#pragma once

#include <span>
#include <vector>

#include "wordshard/base/matrix.h"

namespace wordshard {

// Falls from 1 to 1 / replicas as the total curvature grows. Exact for a quadratic loss.
[[nodiscard]] float MergeFactor(float curvature, int replicas);

class MergeRule {
 public:
  // A merge that is not `late` takes effect at once, and needs smaller margins.
  MergeRule(std::size_t dim, float stiffness, bool late = true);
  // Takes the mean, whatever the curvature.
  [[nodiscard]] static MergeRule Mean(std::size_t dim);

  // Refines the stiff directions: the top eigenvectors of the second moment of `partners`, the
  // vectors that this matrix's rows are multiplied with.
  void Estimate(ConstMatrixView partners);
  // Turns the sum of the replicas' changes, a row of a Matrix, into the change to make.
  void Apply(float* summed_change, float summed_curvature, int replicas) const;

  [[nodiscard]] std::span<const float> eigenvalues() const { return eigenvalues_; }

 private:
  bool always_mean_ = false;
  float stiffness_;
  float other_directions_margin_;
  Matrix directions_;
  std::vector<float> eigenvalues_;
  float mean_other_eigenvalue_ = 0;
};

}  // namespace wordshard
