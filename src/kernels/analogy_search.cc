#include "wordshard/kernels/analogy_search.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/analogy_search.cc"
#include <hwy/foreach_target.h>

#include "kernels/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wordshard::HWY_NAMESPACE {

// gensim's epsilon of 1e-6 is added to (1 + a) / 2.
constexpr float kEpsilon = 2e-6F;

float GreatestScore(AnalogyRule rule, const float* a, const float* b, const float* c,
                    std::size_t width) {
  Vec greatest = All(-3);
  for (std::size_t k = 0; k < width; k += kLanes) {
    const Vec score = rule == AnalogyRule::kAdd
                          ? Load(b + k) - Load(a + k) + Load(c + k)
                          : (Load(b + k) + All(1)) * (Load(c + k) + All(1)) * All(0.5F) /
                                (Load(a + k) + All(1) + All(kEpsilon));
    greatest = hn::Max(greatest, score);
  }
  return hn::GetLane(hn::MaxOfLanes(kFloats, greatest));
}

}  // namespace wordshard::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wordshard {

float AnalogyScore(AnalogyRule rule, float a, float b, float c) {
  if (rule == AnalogyRule::kAdd) return b - a + c;
  return (b + 1) * (c + 1) * 0.5F / (a + 1 + HWY_NAMESPACE::kEpsilon);
}

HWY_EXPORT(GreatestScore);
float AnalogyScoreBound(AnalogyRule rule, const float* a, const float* b, const float* c,
                        std::size_t width) {
  const float greatest = HWY_DYNAMIC_DISPATCH(GreatestScore)(rule, a, b, c, width);
  return greatest + 1e-6F * std::abs(greatest);
}

}  // namespace wordshard
#endif
