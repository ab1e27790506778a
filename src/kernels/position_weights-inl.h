// CBOW's means with a learnt weight for each column at each distance (Mikolov et al. 2018).
#if defined(WORDSHARD_KERNELS_POSITION_WEIGHTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WORDSHARD_KERNELS_POSITION_WEIGHTS_INL_H
#undef WORDSHARD_KERNELS_POSITION_WEIGHTS_INL_H
#else
#define WORDSHARD_KERNELS_POSITION_WEIGHTS_INL_H
#endif

#include "kernels/window_means-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wordshard::HWY_NAMESPACE {

// A run trains with its own copy of the weights, and adds its steps to the shared rows at its end.
class PositionWeights {
 public:
  PositionWeights(const WindowTrainer::Setup& setup, WindowTrainer::Memory& memory,
                  std::span<const Window> windows, const PositionVectors& positions,
                  const WindowMeans& plain)
      : setup_(setup),
        windows_(windows),
        positions_(positions),
        plain_(plain),
        means_(memory.means.view()),
        weights_(memory.position_weights.view().Slice(0, 2 * setup.reach)),
        steps_(memory.position_weights.view().Slice(2 * setup.reach, 2 * setup.reach)) {
    ScalePositionWeights(setup.position_weights, weights_);
    std::ranges::fill(steps_.padded(), 0);
  }

  // These two do what WindowMeans' do.
  HWY_NOINLINE void Gather(Interval batch) const {
    for (std::size_t center = batch.begin; center < batch.end; ++center) {
      const Window window = windows_[center];
      float* const mean = means_.row(center - batch.begin).data();
      InStrips<8>(means_.stride(), [&]<std::size_t kVectors>(std::size_t k) HWY_ATTR {
        Vec sums[kVectors];
        for (Vec& sum : sums) sum = Zero();
        for (std::size_t n = 0; n < window.neighbors(); ++n) {
          const std::size_t at = window.Neighbor(center, n);
          const float* const values = positions_.vectors()[at] + k;
          const float* const weights = weights_.row(RowOf(window, n)).data() + k;
          const Vec share = All(plain_.Share(center, at));
          for (std::size_t v = 0; v < kVectors; ++v) {
            sums[v] =
                hn::MulAdd(share * Load(weights + v * kLanes), Load(values + v * kLanes), sums[v]);
          }
        }
        for (std::size_t v = 0; v < kVectors; ++v) Store(sums[v], mean + k + v * kLanes);
      });
    }
  }

  HWY_NOINLINE void Scatter(Interval batch) const {
    const std::size_t width = means_.stride();
    for (std::size_t center = batch.begin; center < batch.end; ++center) {
      const Window window = windows_[center];
      const float* const change = means_.row(center - batch.begin).data();
      Prefetch(
          positions_.vectors()[std::min(center + batch.size() + setup_.reach, windows_.size() - 1)],
          width);
      for (std::size_t n = 0; n < window.neighbors(); ++n) {
        const std::size_t at = window.Neighbor(center, n);
        float* const values = positions_.vectors()[at];
        if (center % kPositionWeightInterval == 0) {
          AddProducts(kPositionWeightInterval, change, values, steps_.row(RowOf(window, n)).data());
        }
        AddProducts(positions_.paces()[at], change, weights_.row(RowOf(window, n)).data(), values);
      }
    }
  }

  // Leaves out the part of the steps that would only scale a column.
  void Finish() const {
    const MatrixView shared = setup_.position_weights;
    const std::size_t rows = shared.rows();
    for (std::size_t k = 0; k < shared.stride(); k += kLanes) {
      Vec along = Zero();
      for (std::size_t row = 0; row < rows; ++row) {
        along =
            hn::MulAdd(Load(steps_.row(row).data() + k), Load(weights_.row(row).data() + k), along);
      }
      along *= All(1 / static_cast<float>(rows));
      for (std::size_t row = 0; row < rows; ++row) {
        const Vec step = hn::NegMulAdd(along, Load(weights_.row(row).data() + k),
                                       Load(steps_.row(row).data() + k));
        float* const values = shared.row(row).data() + k;
        Store(hn::MulAdd(All(setup_.position_pace), step, Load(values)), values);
      }
    }
  }

 private:
  [[nodiscard]] std::size_t RowOf(const Window& window, std::size_t n) const {
    return setup_.reach - window.before + n;
  }
  HWY_INLINE void AddProducts(float scale, const float* a, const float* b, float* sum) const {
    const std::size_t width = means_.stride();
    for (std::size_t k = 0; k < width; k += kLanes) {
      Store(hn::MulAdd(All(scale) * Load(a + k), Load(b + k), Load(sum + k)), sum + k);
    }
  }

  const WindowTrainer::Setup& setup_;
  const std::span<const Window> windows_;
  const PositionVectors& positions_;
  const WindowMeans& plain_;
  const MatrixView means_;
  const MatrixView weights_;
  const MatrixView steps_;
};

}  // namespace wordshard::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
