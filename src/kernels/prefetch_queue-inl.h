// Rows to fetch a few at a time. Asking for many at once stalls the core until most have come.
#if defined(WORDSHARD_KERNELS_PREFETCH_QUEUE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WORDSHARD_KERNELS_PREFETCH_QUEUE_INL_H
#undef WORDSHARD_KERNELS_PREFETCH_QUEUE_INL_H
#else
#define WORDSHARD_KERNELS_PREFETCH_QUEUE_INL_H
#endif

#include "kernels/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wordshard::HWY_NAMESPACE {

class PrefetchQueue {
 public:
  HWY_INLINE void Add(const float* row, std::size_t width) {
    if (added_ - fetched_ == kCapacity) FetchOne(width);
    rows_[added_++ % kCapacity] = row;
  }
  HWY_INLINE void FetchOne(std::size_t width) {
    if (fetched_ != added_) Prefetch(rows_[fetched_++ % kCapacity], width);
  }
  HWY_INLINE void FetchAll(std::size_t width) {
    while (fetched_ != added_) FetchOne(width);
  }

 private:
  static constexpr std::size_t kCapacity = 64;
  const float* rows_[kCapacity] = {};
  std::size_t added_ = 0;
  std::size_t fetched_ = 0;
};

}  // namespace wordshard::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
