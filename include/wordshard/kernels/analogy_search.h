// The inner loop of an analogy test: one question against a stretch of candidates.
#pragma once

#include <cstddef>

namespace wordshard {

enum class AnalogyRule { kAdd, kMultiply };

// For "a is to b as c is to x", from x's cosines with the three.
[[nodiscard]] float AnalogyScore(AnalogyRule rule, float a, float b, float c);

// No less than the greatest AnalogyScore over three matrix rows of cosines, and at most a rounding
// error more. Padding counts as candidates whose cosines are zero.
[[nodiscard]] float AnalogyScoreBound(AnalogyRule rule, const float* a, const float* b,
                                      const float* c, std::size_t width);

}  // namespace wordshard
