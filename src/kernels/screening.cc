#include "wordshard/kernels/screening.h"

#include <bit>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/screening.cc"
#include <hwy/foreach_target.h>

#include "kernels/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wordshard::HWY_NAMESPACE {

Rounding RoundToBytes(const float* row, float scale, std::uint8_t* bytes, std::size_t width) {
  Vec greatest = Zero();
  for (std::size_t k = 0; k < width; k += kLanes) {
    greatest = hn::Max(greatest, hn::Abs(Load(row + k)));
  }
  const float step = hn::GetLane(hn::MaxOfLanes(kFloats, greatest)) * scale / 127;
  const Vec to_steps = All(step > 0 ? scale / step : 0);
  const hn::Rebind<std::uint8_t, Floats> narrow;
  Vec squares = Zero();
  for (std::size_t k = 0; k < width; k += kLanes) {
    const Vec steps = Load(row + k) * to_steps;
    const auto whole = hn::NearestInt(steps);
    const Vec lost = steps - hn::ConvertTo(kFloats, whole);
    squares = hn::MulAdd(lost, lost, squares);
    hn::StoreU(hn::DemoteTo(narrow, whole + hn::Set(kInts, kByteOfZero)), narrow, bytes + k);
  }
  return {step, step * std::sqrt(Total(squares))};
}

HWY_INLINE Vec LoadSums(const float* sums) { return Load(sums); }
HWY_INLINE Vec LoadSums(const std::int32_t* sums) {
  return hn::ConvertTo(kFloats, hn::Load(kInts, sums));
}

template <class Sum>
void ScreenAny(const Sum* sums, std::span<const Rounding> rows, Screen screen, const Pass& pass) {
  for (std::size_t row = 0; row < rows.size(); ++row, sums += screen.width) {
    const Vec step = All(rows[row].step);
    const Vec error = All(rows[row].error * screen.error_weight);
    for (std::size_t k = 0; k < screen.width; k += kLanes) {
      const Vec product = (LoadSums(sums + k) - Load(screen.offsets + k)) * Load(screen.steps + k);
      const auto passed = hn::MulAdd(product, step, error) >= Load(screen.bars + k);
      if (HWY_LIKELY(hn::AllFalse(kFloats, passed))) continue;
      std::uint64_t lanes = 0;
      hn::StoreMaskBits(kFloats, passed, reinterpret_cast<std::uint8_t*>(&lanes));
      for (; lanes != 0; lanes &= lanes - 1) pass(row, k + std::countr_zero(lanes));
    }
  }
}

void ScreenWhole(const std::int32_t* sums, std::span<const Rounding> rows, const Screen& screen,
                 const Pass& pass) {
  ScreenAny(sums, rows, screen, pass);
}

void ScreenReal(const float* sums, std::span<const Rounding> rows, const Screen& screen,
                const Pass& pass) {
  ScreenAny(sums, rows, screen, pass);
}

}  // namespace wordshard::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wordshard {

HWY_EXPORT(RoundToBytes);
Rounding RoundToBytes(const float* row, float scale, std::uint8_t* bytes, std::size_t width) {
  return HWY_DYNAMIC_DISPATCH(RoundToBytes)(row, scale, bytes, width);
}

HWY_EXPORT(ScreenWhole);
void ScreenRows(const std::int32_t* sums, std::span<const Rounding> rows, const Screen& screen,
                const Pass& pass) {
  HWY_DYNAMIC_DISPATCH(ScreenWhole)(sums, rows, screen, pass);
}

HWY_EXPORT(ScreenReal);
void ScreenRows(const float* sums, std::span<const Rounding> rows, const Screen& screen,
                const Pass& pass) {
  HWY_DYNAMIC_DISPATCH(ScreenReal)(sums, rows, screen, pass);
}

}  // namespace wordshard
#endif
