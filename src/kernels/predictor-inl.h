// Trains vectors against output rows, and keeps the accounts that replicas need.
#if defined(WORDSHARD_KERNELS_PREDICTOR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WORDSHARD_KERNELS_PREDICTOR_INL_H
#undef WORDSHARD_KERNELS_PREDICTOR_INL_H
#else
#define WORDSHARD_KERNELS_PREDICTOR_INL_H
#endif

#include <algorithm>
#include <array>

#include "kernels/logistic_step-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wordshard::HWY_NAMESPACE {

class Predictor {
 public:
  using Targets = std::array<std::uint32_t, CbowBatch::kMostMembers>;

  Predictor(const WindowTrainer::Setup& setup, float rate, WindowTrainer::Memory& memory)
      : setup_(setup),
        width_(setup.inputs.rows.stride()),
        earlier_windows_(memory.earlier_windows),
        paired_(setup.pair_operands && HasPairedProducts()) {
    step_.width = width_;
    step_.rate = rate;
    step_.zeros = memory.zeros.view().data();
  }

  [[nodiscard]] LogisticStep& step() { return step_; }
  [[nodiscard]] double loss() const { return step_.loss.total(); }
  [[nodiscard]] float* OutputValues(std::uint32_t output) const {
    return setup_.outputs.rows.data() + (output & ~kPositive) * width_;
  }
  [[nodiscard]] const OutputRule& RuleOf(std::uint32_t output) const {
    return setup_.output_rules[output & ~kPositive];
  }

  // Decides whether the steps from this window on count towards the curvature. Stretches of windows
  // do, so that most positions have none to pass on.
  void Reach(std::size_t center) {
    constexpr std::size_t kStretch = 32;
    if (setup_.outputs.curvature == nullptr || center < next_stretch_) return;
    const std::size_t stretch = (earlier_windows_ + center) / kStretch;
    next_stretch_ = (stretch + 1) * kStretch - earlier_windows_;
    measures_ = stretch % setup_.outputs.curvature_interval == 0;
  }
  [[nodiscard]] bool measures() const { return measures_; }

  // `inputs` needs room for one more. An input skips the output that is its entry in `targets`.
  template <class AddCurvature>
  HWY_INLINE void Predict(std::span<float*> inputs, const float* paces,
                          std::span<const std::uint32_t> outputs, const Targets* targets,
                          const AddCurvature& add_input_curvature) {
    step_.inputs = inputs.data();
    step_.input_count = inputs.size();
    step_.input_paces = paces;
    for (std::size_t first = 0; first < outputs.size(); first += kStepOutputs) {
      const std::size_t count = std::min(kStepOutputs, outputs.size() - first);
      std::uint32_t labels = 0;
      std::uint64_t skipped = 0;
      for (std::size_t j = 0; j < count; ++j) {
        const std::uint32_t output = outputs[first + j];
        step_.outputs[j] = OutputValues(output);
        step_.output_rules[j] = RuleOf(output);
        labels |= (output / kPositive) << j;
        if (targets != nullptr && std::ranges::count(*targets, output) > 0) [[unlikely]] {
          for (std::size_t i = 0; i < inputs.size(); ++i) {
            if ((*targets)[i] == output) skipped |= std::uint64_t{1} << (i * count + j);
          }
        }
      }
      step_.labels = labels;
      step_.skipped = skipped;
      if (paired_) {
        TakeStep<PairedOperands>(step_, count);
      } else {
        TakeStep<WholeOperands>(step_, count);
      }
      if (!measures_) continue;
      float output_sums[kStepOutputs] = {};
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        float input_sum = 0;
        for (std::size_t j = 0; j < count; ++j) {
          input_sum += step_.curvatures[i * count + j];
          output_sums[j] += step_.curvatures[i * count + j];
        }
        add_input_curvature(i, input_sum);
      }
      for (std::size_t j = 0; j < count; ++j)
        AddOutputCurvature(outputs[first + j], output_sums[j]);
    }
  }

  void AddOutputCurvature(std::uint32_t output, float curvature) const {
    const auto windows = static_cast<float>(setup_.outputs.curvature_interval);
    setup_.outputs.curvature[output & ~kPositive] += windows * RuleOf(output).pace * curvature;
  }

  [[nodiscard]] bool Samples(std::size_t center) const {
    return setup_.inputs.partners != nullptr && center % setup_.inputs.partners->interval == 0;
  }
  // Keeps `input`, and one of the outputs that it met, each in turn.
  void Sample(const float* input, std::span<const std::uint32_t> outputs,
              std::span<const std::uint32_t> negatives = {}) const {
    const auto keep = [&](PartnerSample& sample, const float* vector) HWY_ATTR {
      Copy(vector, sample.vectors.row(sample.taken++ % sample.vectors.rows()).data(), width_);
    };
    const std::size_t turn = setup_.inputs.partners->taken % (outputs.size() + negatives.size());
    keep(*setup_.inputs.partners,
         OutputValues(turn < outputs.size() ? outputs[turn] : negatives[turn - outputs.size()]));
    keep(*setup_.outputs.partners, input);
  }

  [[nodiscard]] bool Decays(std::size_t center) const {
    return center % kDecayInterval == 0 && setup_.weight_decay > 0;
  }
  HWY_NOINLINE void Decay(float* row, float pace, std::size_t pairs) const {
    const float step = kDecayInterval * setup_.weight_decay * step_.rate * pace;
    const Vec kept = All(1 / (1 + step * static_cast<float>(pairs)));  // Never below zero.
    const std::size_t width = width_;
    for (std::size_t k = 0; k < width; k += kLanes) Store(kept * Load(row + k), row + k);
  }
  void DecayOutputs(std::span<const std::uint32_t> outputs, std::size_t pairs) const {
    for (const std::uint32_t row : outputs) Decay(OutputValues(row), RuleOf(row).pace, pairs);
  }

 private:
  const WindowTrainer::Setup& setup_;
  const std::size_t width_;
  const std::size_t earlier_windows_;
  const bool paired_;
  std::size_t next_stretch_ = 0;
  bool measures_ = false;
  LogisticStep step_;
};

}  // namespace wordshard::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
