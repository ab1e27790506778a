// Sigmoids whose losses are needed only as a total.
#if defined(WORDSHARD_KERNELS_LOGISTIC_LOSS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WORDSHARD_KERNELS_LOGISTIC_LOSS_INL_H
#undef WORDSHARD_KERNELS_LOGISTIC_LOSS_INL_H
#else
#define WORDSHARD_KERNELS_LOGISTIC_LOSS_INL_H
#endif

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wordshard::HWY_NAMESPACE {

// log(1 + e^z) is max(z, 0) + log(1 + e^-|z|). Multiplying what is under the logarithm is far
// quicker than taking it.
class LogisticLoss {
 public:
  LogisticLoss() { std::fill_n(products_, kLanes, 1); }

  // Counts the losses of the first `lanes`. Each call may double a product, so Carry within 100.
  HWY_INLINE Vec SigmoidOf(Vec z, std::size_t lanes) {
    const Vec small = ExpOfMinusAbs(z);
    const Vec one_more = small + All(1);
    const auto counted = hn::FirstN(kFloats, lanes);
    Store(Load(products_) * hn::IfThenElse(counted, one_more, All(1)), products_);
    // Not finite if z is not, which is how divergence is noticed.
    Store(Load(sums_) + hn::IfThenElseZero(counted, (z + hn::Abs(z)) * All(0.5F)), sums_);
    return hn::IfThenElse(z < Zero(), small, All(1)) / one_more;
  }

  // Moves the products' powers of two to the sums.
  HWY_INLINE void Carry() {
    const auto bits = hn::BitCast(kInts, Load(products_));
    const auto power = hn::ShiftRight<23>(bits) - hn::Set(kInts, 127);
    Store(hn::BitCast(kFloats, bits - hn::ShiftLeft<23>(power)), products_);
    Store(Load(sums_) + hn::ConvertTo(kFloats, power) * All(std::numbers::ln2_v<float>), sums_);
  }

  [[nodiscard]] double total() const {
    double product = 1;
    for (const float factor : products_) product *= factor;
    return Total(Load(sums_)) + std::log(product);
  }

 private:
  alignas(64) float sums_[kLanes] = {};
  alignas(64) float products_[kLanes] = {};
};

}  // namespace wordshard::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
