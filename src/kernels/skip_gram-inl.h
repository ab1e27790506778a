// Skip-gram: each neighbour predicts its window's outputs, one window after another.
#if defined(WORDSHARD_KERNELS_SKIP_GRAM_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WORDSHARD_KERNELS_SKIP_GRAM_INL_H
#undef WORDSHARD_KERNELS_SKIP_GRAM_INL_H
#else
#define WORDSHARD_KERNELS_SKIP_GRAM_INL_H
#endif

#include "kernels/position_vectors-inl.h"
#include "kernels/predictor-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wordshard::HWY_NAMESPACE {

class SkipGram {
 public:
  SkipGram(const WindowTrainer::Setup& setup, WindowTrainer::Memory& memory,
           std::span<const Window> windows, float rate)
      : setup_(setup),
        windows_(windows),
        positions_(setup, memory.ring.view(), windows),
        predictor_(setup, rate, memory) {}

  LossSum Run() {
    const std::size_t count = windows_.size();
    const std::size_t reach = setup_.reach;
    std::size_t predictions = 0;
    for (std::size_t i = 0; i < std::min(reach, count); ++i) positions_.Enter(i);
    for (std::size_t i = 0; i < count; ++i) {
      if (i + reach < count) positions_.Enter(i + reach);
      LookAhead(i);
      predictor_.Reach(i);
      TrainWindow(i);
      predictions += windows_[i].neighbors();
      if (i >= reach) positions_.Leave(i - reach);
    }
    for (std::size_t i = count - std::min(reach, count); i < count; ++i) positions_.Leave(i);
    return {predictor_.loss(), static_cast<double>(predictions)};
  }

 private:
  // In windows.
  static constexpr std::size_t kLookAhead = 2;
  static constexpr std::size_t kQueuedLookAhead = 6;

  void LookAhead(std::size_t center) {
    LogisticStep& step = predictor_.step();
    const std::size_t last = windows_.size() - 1;
    const auto outputs = windows_[std::min(center + kLookAhead, last)].outputs;
    step.ahead[0] = positions_.vectors()[std::min(center + setup_.reach + kLookAhead, last)];
    for (const std::size_t j : {0, 1}) {
      const std::uint32_t output = outputs[std::min(j, outputs.size() - 1)];
      step.ahead[1 + j] = predictor_.OutputValues(output);
      __builtin_prefetch(&predictor_.RuleOf(output));
    }

    const std::size_t far = center + kQueuedLookAhead;
    const auto far_outputs = windows_[std::min(far, last)].outputs;
    for (std::size_t j = 2; j < std::min(far_outputs.size(), setup_.cold_outputs); ++j) {
      step.queue.Add(predictor_.OutputValues(far_outputs[j]), step.width);
    }
    if (far + setup_.reach <= last) positions_.Expect(far + setup_.reach, step.queue);
  }

  void TrainWindow(std::size_t center) {
    const Window& window = windows_[center];
    const std::size_t neighbors = window.neighbors();
    for (std::size_t first = 0; first < neighbors; first += kStepInputs) {
      const std::size_t count = std::min(kStepInputs, neighbors - first);
      float* inputs[kStepInputs + 1];
      float paces[kStepInputs];
      for (std::size_t n = 0; n < count; ++n) {
        inputs[n] = positions_.vectors()[window.Neighbor(center, first + n)];
        paces[n] = positions_.paces()[window.Neighbor(center, first + n)];
      }
      predictor_.Predict({inputs, count}, paces, window.outputs, nullptr,
                         [&](std::size_t n, float curvature) {
                           positions_.AddCurvature(window.Neighbor(center, first + n), curvature);
                         });
      if (predictor_.Samples(center)) predictor_.Sample(inputs[0], window.outputs);
    }
    if (neighbors == 0 || !predictor_.Decays(center)) return;
    for (std::size_t n = 0; n < neighbors; ++n) {
      const std::size_t at = window.Neighbor(center, n);
      predictor_.Decay(positions_.vectors()[at], positions_.paces()[at], window.outputs.size());
    }
    predictor_.DecayOutputs(window.outputs, neighbors);
  }

  const WindowTrainer::Setup& setup_;
  const std::span<const Window> windows_;
  PositionVectors positions_;
  Predictor predictor_;
};

}  // namespace wordshard::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
