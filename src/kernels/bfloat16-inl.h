// Loads and stores of bfloat16. Highway's own conversion cuts off, which would bias sums.
#if defined(WORDSHARD_KERNELS_BFLOAT16_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WORDSHARD_KERNELS_BFLOAT16_INL_H
#undef WORDSHARD_KERNELS_BFLOAT16_INL_H
#else
#define WORDSHARD_KERNELS_BFLOAT16_INL_H
#endif

#include "kernels/math-inl.h"
#include "wordshard/kernels/rows.h"

HWY_BEFORE_NAMESPACE();
namespace wordshard::HWY_NAMESPACE {

inline constexpr hn::Rebind<Bfloat16, Floats> kHalves;
inline constexpr hn::RebindToUnsigned<Floats> kBits;

HWY_INLINE Vec LoadPacked(const Bfloat16* from) {
  return hn::BitCast(kFloats, hn::ShiftLeft<16>(hn::PromoteTo(kBits, hn::LoadU(kHalves, from))));
}

HWY_INLINE void StorePacked(Vec value, Bfloat16* to) {
  const auto rounded = hn::ShiftRight<16>(hn::BitCast(kBits, value) + hn::Set(kBits, 0x8000));
  hn::StoreU(hn::DemoteTo(kHalves, hn::BitCast(kInts, rounded)), kHalves, to);
}

}  // namespace wordshard::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
