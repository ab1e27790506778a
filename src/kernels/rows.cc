#include "wordshard/kernels/rows.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/rows.cc"
#include <hwy/foreach_target.h>

#include "kernels/bfloat16-inl.h"
#include "kernels/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wordshard::HWY_NAMESPACE {

float DotRows(const float* a, const float* b, std::size_t width) { return Dot(a, b, width); }

void AddScaledRow(float scale, const float* from, float* to, std::size_t width) {
  for (std::size_t k = 0; k < width; k += kLanes) {
    Store(hn::MulAdd(All(scale), Load(from + k), Load(to + k)), to + k);
  }
}

void NormalizeRows(MatrixView matrix) {
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    float* const row = matrix.row(i).data();
    const float length = std::sqrt(Dot(row, row, matrix.stride()));
    const Vec scale = All(length > 0 ? 1 / length : 0);
    for (std::size_t k = 0; k < matrix.stride(); k += kLanes) Store(Load(row + k) * scale, row + k);
  }
}

void PackRow(const float* from, Bfloat16* to, std::size_t width) {
  for (std::size_t k = 0; k < width; k += kLanes) StorePacked(Load(from + k), to + k);
}

void PackDifference(const float* a, const float* b, Bfloat16* a_minus_b, std::size_t width) {
  for (std::size_t k = 0; k < width; k += kLanes) {
    StorePacked(Load(a + k) - Load(b + k), a_minus_b + k);
  }
}

void AddPackedRow(const Bfloat16* from, float* to, std::size_t width) {
  for (std::size_t k = 0; k < width; k += kLanes)
    Store(Load(to + k) + LoadPacked(from + k), to + k);
}

void ApplyMergedChange(const Bfloat16* merged, const Bfloat16* own, float* base, float* row,
                       std::size_t width) {
  for (std::size_t k = 0; k < width; k += kLanes) {
    const Vec change = LoadPacked(merged + k);
    Store(Load(base + k) + change, base + k);
    Store(Load(row + k) + (change - LoadPacked(own + k)), row + k);
  }
}

}  // namespace wordshard::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wordshard {

HWY_EXPORT(DotRows);
float DotRows(const float* a, const float* b, std::size_t width) {
  return HWY_DYNAMIC_DISPATCH(DotRows)(a, b, width);
}

HWY_EXPORT(AddScaledRow);
void AddScaledRow(float scale, const float* from, float* to, std::size_t width) {
  HWY_DYNAMIC_DISPATCH(AddScaledRow)(scale, from, to, width);
}

HWY_EXPORT(NormalizeRows);
void NormalizeRows(MatrixView matrix) { HWY_DYNAMIC_DISPATCH(NormalizeRows)(matrix); }

HWY_EXPORT(PackRow);
void PackRow(const float* from, Bfloat16* to, std::size_t width) {
  HWY_DYNAMIC_DISPATCH(PackRow)(from, to, width);
}

HWY_EXPORT(PackDifference);
void PackDifference(const float* a, const float* b, Bfloat16* a_minus_b, std::size_t width) {
  HWY_DYNAMIC_DISPATCH(PackDifference)(a, b, a_minus_b, width);
}

HWY_EXPORT(AddPackedRow);
void AddPackedRow(const Bfloat16* from, float* to, std::size_t width) {
  HWY_DYNAMIC_DISPATCH(AddPackedRow)(from, to, width);
}

HWY_EXPORT(ApplyMergedChange);
void ApplyMergedChange(const Bfloat16* merged, const Bfloat16* own, float* base, float* row,
                       std::size_t width) {
  HWY_DYNAMIC_DISPATCH(ApplyMergedChange)(merged, own, base, row, width);
}

}  // namespace wordshard
#endif
