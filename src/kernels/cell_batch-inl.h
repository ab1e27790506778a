// The logarithms and powers of a batch of cells. Finding them anew costs less than storing them.
#if defined(WORDSHARD_KERNELS_CELL_BATCH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WORDSHARD_KERNELS_CELL_BATCH_INL_H
#undef WORDSHARD_KERNELS_CELL_BATCH_INL_H
#else
#define WORDSHARD_KERNELS_CELL_BATCH_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>

#include <span>

#include "kernels/math-inl.h"
#include "wordshard/kernels/cell.h"

HWY_BEFORE_NAMESPACE();
namespace wordshard::HWY_NAMESPACE {

inline constexpr std::size_t kBatchCells = 256;

struct CellBatch {
  alignas(64) float logs[kBatchCells];
  alignas(64) float powers[kBatchCells];  // scale x value ^ exponent, given the scale's logarithm.
};

HWY_INLINE void FillBatch(std::span<const Cell> cells, float exponent, float log_scale,
                          CellBatch& batch) {
  for (std::size_t i = 0; i < PaddedWidth(cells.size()); ++i) {
    batch.logs[i] = i < cells.size() ? cells[i].value : 1;
  }
  for (std::size_t i = 0; i < cells.size(); i += kLanes) {
    const Vec log = hn::Log(kFloats, Load(batch.logs + i));
    const Vec log_power = hn::Min(hn::MulAdd(log, All(exponent), All(log_scale)), All(80));
    Store(log, batch.logs + i);
    Store(hn::Exp(kFloats, log_power), batch.powers + i);
  }
}

}  // namespace wordshard::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
