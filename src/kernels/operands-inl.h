// The two forms in which a kernel can multiply floats. Both sum in float32.
#if defined(WORDSHARD_KERNELS_OPERANDS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WORDSHARD_KERNELS_OPERANDS_INL_H
#undef WORDSHARD_KERNELS_OPERANDS_INL_H
#else
#define WORDSHARD_KERNELS_OPERANDS_INL_H
#endif

#include "kernels/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wordshard::HWY_NAMESPACE {

// Join makes one operand of kDepth vectors. MulAdd adds the kDepth products of each lane to `sum`.
struct WholeOperands {
  static constexpr std::size_t kDepth = 1;
  static HWY_INLINE Vec Join(const Vec* vectors) { return vectors[0]; }
  static HWY_INLINE Vec MulAdd(Vec a, Vec b, Vec sum) { return hn::MulAdd(a, b, sum); }
};

#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX3

// Each lane holds two floats, cut to bfloat16. Cutting shrinks a product by half a percent, which
// training makes up for: the rows themselves stay whole.
struct PairedOperands {
  static constexpr std::size_t kDepth = 2;
  static HWY_INLINE Vec Join(const Vec* vectors) {
    const __m512i high_halves = _mm512_set4_epi32(0x0F0E, 0x0B0A, 0x0706, 0x0302);
    constexpr __mmask64 kLowHalves = 0x3333'3333'3333'3333;
    return Vec{_mm512_castsi512_ps(
        _mm512_mask_shuffle_epi8(_mm512_castps_si512(vectors[1].raw), kLowHalves,
                                 _mm512_castps_si512(vectors[0].raw), high_halves))};
  }
  // The vector that starts kOffset floats after `aligned`. One load would wait for the stores that
  // it spans.
  template <int kOffset>
  static HWY_INLINE Vec LoadPast(const float* aligned) {
    return Vec{_mm512_castsi512_ps(_mm512_maskz_alignr_epi32(
        0xFFFF, _mm512_load_si512(aligned + kLanes), _mm512_load_si512(aligned), kOffset))};
  }
  // Highway has no target with this instruction, and so its intrinsic would not compile.
  static HWY_INLINE Vec MulAdd(Vec a, Vec b, Vec sum) {
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
    return sum;
  }
};

inline bool HasPairedProducts() { return __builtin_cpu_supports("avx512bf16"); }

#else

using PairedOperands = WholeOperands;
inline bool HasPairedProducts() { return false; }

#endif

}  // namespace wordshard::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
