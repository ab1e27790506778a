// Vector arithmetic that the kernels share. Included once for each instruction set.
#if defined(WORDSHARD_KERNELS_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WORDSHARD_KERNELS_MATH_INL_H
#undef WORDSHARD_KERNELS_MATH_INL_H
#else
#define WORDSHARD_KERNELS_MATH_INL_H
#endif

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>

#include "wordshard/base/matrix.h"

HWY_BEFORE_NAMESPACE();
namespace wordshard::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kFloatsPerLine>;
using Ints = hn::RebindToSigned<Floats>;
using Vec = hn::Vec<Floats>;
inline constexpr Floats kFloats;
inline constexpr Ints kInts;
inline constexpr std::size_t kLanes = hn::MaxLanes(kFloats);

// Rows are aligned and padded, so every load and store is a whole vector.
HWY_INLINE Vec Load(const float* from) { return hn::Load(kFloats, from); }
HWY_INLINE void Store(Vec value, float* to) { hn::Store(value, kFloats, to); }
HWY_INLINE Vec All(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Vec Zero() { return hn::Zero(kFloats); }
HWY_INLINE float Total(Vec value) { return hn::GetLane(hn::SumOfLanes(kFloats, value)); }

// For a line that will be written. A plain prefetch would leave it shared with the core that wrote
// it last, and the store would wait. The builtin gives a plain one in a portable x86 build.
HWY_INLINE void PrefetchLine(const float* line) {
#if HWY_ARCH_X86_64
  asm volatile("prefetchw %0" : : "m"(*line));
#else
  __builtin_prefetch(line, 1);
#endif
}

HWY_INLINE void Prefetch(const float* row, std::size_t width) {
  for (std::size_t i = 0; i < width; i += kFloatsPerLine) PrefetchLine(row + i);
}

HWY_INLINE void Copy(const float* from, float* to, std::size_t width) {
  for (std::size_t i = 0; i < width; i += kLanes) Store(Load(from + i), to + i);
}

HWY_INLINE float Dot(const float* a, const float* b, std::size_t width) {
  Vec even = Zero();
  Vec odd = Zero();
  std::size_t i = 0;
  for (; i + kLanes < width; i += 2 * kLanes) {
    even = hn::MulAdd(Load(a + i), Load(b + i), even);
    odd = hn::MulAdd(Load(a + i + kLanes), Load(b + i + kLanes), odd);
  }
  if (i < width) even = hn::MulAdd(Load(a + i), Load(b + i), even);
  return Total(even + odd);
}

#if HWY_TARGET != HWY_SCALAR
// Each vector holds parts of kSpan sums, in turn. The result holds half as many parts of all of
// them. Shuffles within a block of four lanes are the cheapest, so they come first.
template <std::size_t kSpan>
HWY_INLINE Vec FoldTogether(Vec low, Vec high) {
  if constexpr (kSpan == 1) {
    return hn::InterleaveLower(kFloats, low, high) + hn::InterleaveUpper(kFloats, low, high);
  } else if constexpr (kSpan == 2) {
    const hn::Repartition<std::uint64_t, Floats> pairs;
    const auto a = hn::BitCast(pairs, low);
    const auto b = hn::BitCast(pairs, high);
    return hn::BitCast(kFloats, hn::InterleaveLower(pairs, a, b)) +
           hn::BitCast(kFloats, hn::InterleaveUpper(pairs, a, b));
  } else if constexpr (2 * kSpan < kLanes) {
    return hn::OddEvenBlocks(high, low) + hn::SwapAdjacentBlocks(hn::OddEvenBlocks(low, high));
  } else {
    return hn::ConcatLowerLower(kFloats, high, low) + hn::ConcatUpperUpper(kFloats, high, low);
  }
}
#endif

// Leaves the sum of vectors[i] in lane i % kLanes of vectors[i / kLanes], and zero in the lanes
// after the last. Folding vectors together costs far less than a horizontal sum for each.
template <std::size_t kCount, std::size_t kSpan = 1>
HWY_INLINE void GatherSums([[maybe_unused]] Vec* vectors) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (kSpan < kLanes) {
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kCount; i += 2) {
      vectors[i / 2] = FoldTogether<kSpan>(vectors[i], i + 1 < kCount ? vectors[i + 1] : Zero());
    }
    GatherSums<(kCount + 1) / 2, 2 * kSpan>(vectors);
  }
#endif
}

// exp(-|z|), within 4e-6 of itself. It stops at 2^-40, so that products with it are not denormal.
HWY_INLINE Vec ExpOfMinusAbs(Vec z) {
  const Vec power = hn::Max(hn::Abs(z) * All(-1.44269504F), All(-40));
  const auto whole = hn::NearestInt(power);
  const Vec f = power - hn::Round(power);
  Vec series = hn::MulAdd(All(1.3333558e-3F), f, All(9.6181291e-3F));
  series = hn::MulAdd(series, f, All(5.5504109e-2F));
  series = hn::MulAdd(series, f, All(0.24022651F));
  series = hn::MulAdd(series, f, All(0.69314718F));
  series = hn::MulAdd(series, f, All(1));
  return hn::BitCast(kFloats, hn::BitCast(kInts, series) + hn::ShiftLeft<23>(whole));
}

struct Logistic {
  Vec sigmoid;
  Vec softplus;  // log(1 + e^z). Not finite if z is not, which is how divergence is noticed.
};

HWY_INLINE Logistic LogisticOf(Vec z) {
  const Vec small = ExpOfMinusAbs(z);
  // One division gives both 1 / (1 + small) and the u of log(1 + small) = 2 atanh(u).
  const Vec one_more = small + All(1);
  const Vec two_more = small + All(2);
  const Vec inverse = All(1) / (one_more * two_more);
  const Vec larger = inverse * two_more;
  const Vec u = inverse * one_more * small;
  const Vec square = u * u;
  Vec series = hn::MulAdd(All(2.0F / 9), square, All(2.0F / 7));
  series = hn::MulAdd(series, square, All(2.0F / 5));
  series = hn::MulAdd(series, square, All(2.0F / 3));
  series = hn::MulAdd(series, square, All(2));
  return {hn::IfThenElse(z < Zero(), larger * small, larger),
          hn::MulAdd(series, u, (z + hn::Abs(z)) * All(0.5F))};
}

}  // namespace wordshard::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
