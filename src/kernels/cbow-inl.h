// CBOW, a batch of windows at a time. One by one, each would wait for the result of the last.
#if defined(WORDSHARD_KERNELS_CBOW_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WORDSHARD_KERNELS_CBOW_INL_H
#undef WORDSHARD_KERNELS_CBOW_INL_H
#else
#define WORDSHARD_KERNELS_CBOW_INL_H
#endif

#include "kernels/position_weights-inl.h"
#include "kernels/predictor-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wordshard::HWY_NAMESPACE {

class Cbow {
 public:
  Cbow(const WindowTrainer::Setup& setup, WindowTrainer::Memory& memory,
       std::span<const Window> windows, std::span<const std::uint32_t> negatives, float rate)
      : setup_(setup),
        shape_(*setup.cbow),
        memory_(memory),
        windows_(windows),
        negatives_(negatives),
        width_(setup.inputs.rows.stride()),
        positions_(setup, memory.ring.view(), windows),
        predictor_(setup, rate, memory),
        means_(setup, memory, windows, positions_) {
    if (setup.position_weights.rows() > 0)
      weights_.emplace(setup, memory, windows, positions_, means_);
  }

  LossSum Run() {
    std::size_t entered = 0;
    std::size_t left = 0;
    std::size_t group = 0;
    for (std::size_t begin = 0; begin < windows_.size(); begin += shape_.windows()) {
      const Interval batch{begin, std::min(begin + shape_.windows(), windows_.size())};
      const Interval reached = means_.Reached(batch);
      while (left < reached.begin) positions_.Leave(left++);
      while (entered < reached.end) positions_.Enter(entered++);
      predictor_.Reach(begin);
      weights_ ? weights_->Gather(batch) : means_.Gather(batch);
      for (std::size_t first = 0; first < shape_.groups; ++first, ++group) {
        LookAhead(group + 1, entered + first * shape_.members);
        TrainGroup(batch, first, NegativesOf(group));
      }
      weights_ ? weights_->Scatter(batch) : means_.Scatter(batch);
      for (std::size_t center = batch.begin; center < batch.end; ++center) {
        if (predictor_.Decays(center))
          Decay(center, group - shape_.groups + center % shape_.groups);
      }
    }
    while (left < entered) positions_.Leave(left++);
    if (weights_) weights_->Finish();
    return {predictor_.loss(), static_cast<double>(predictions_)};
  }

 private:
  static constexpr std::size_t kMembers = CbowBatch::kMostMembers;

  struct Group {
    std::size_t size = 0;
    std::size_t centers[kMembers];
    float* means[kMembers];
    float* trained[kMembers + 1];  // Copies of the means, which the steps change.
    // Of each window's first output.
    alignas(64) float signs[kFloatsPerLine] = {};
    alignas(64) float biases[kFloatsPerLine] = {};
    alignas(64) float gains[kFloatsPerLine];
    alignas(64) float curvatures[kFloatsPerLine];
  };

  [[nodiscard]] std::span<const std::uint32_t> NegativesOf(std::size_t group) const {
    const std::size_t first = group * shape_.negatives;
    return first < negatives_.size() ? negatives_.subspan(first, shape_.negatives)
                                     : std::span<const std::uint32_t>();
  }

  // Asks for the outputs of a group, and for what some positions of the next batch will read.
  void LookAhead(std::size_t group, std::size_t position) {
    LogisticStep& step = predictor_.step();
    step.queue.FetchAll(width_);
    std::size_t asked = 0;
    const auto ask = [&](std::uint32_t output) {
      __builtin_prefetch(&predictor_.RuleOf(output));
      if (asked < std::size(step.ahead)) {
        step.ahead[asked++] = predictor_.OutputValues(output);
      } else {
        step.queue.Add(predictor_.OutputValues(output), width_);
      }
    };
    std::size_t center = group / shape_.groups * shape_.windows() + group % shape_.groups;
    for (std::size_t n = 0; n < shape_.members && center < windows_.size(); ++n) {
      const auto outputs = windows_[center].outputs;
      for (const std::uint32_t output :
           outputs.first(std::min(outputs.size(), setup_.cold_outputs))) {
        ask(output);
      }
      center += shape_.groups;
    }
    for (const std::uint32_t negative : NegativesOf(group)) ask(negative);
    while (asked < std::size(step.ahead)) step.ahead[asked++] = step.zeros;
    const std::size_t end = std::min(position + shape_.members, windows_.size());
    for (; position < end; ++position) positions_.Expect(position, step.queue);
  }

  // Replaces the means of the group's windows by their gradients.
  void TrainGroup(Interval batch, std::size_t first, std::span<const std::uint32_t> negatives) {
    Group group;
    Predictor::Targets targets = {};
    for (std::size_t center = batch.begin + first; center < batch.end; center += shape_.groups) {
      if (windows_[center].neighbors() == 0) continue;
      const std::size_t n = group.size++;
      const std::uint32_t output = windows_[center].outputs[0];
      group.centers[n] = center;
      group.means[n] = memory_.means.row(center - batch.begin).data();
      group.trained[n] = memory_.trained.row(n).data();
      group.signs[n] = output >= kPositive ? 1 : -1;
      group.biases[n] = predictor_.RuleOf(output).bias;
      targets[n] = output & ~kPositive;
    }
    if (group.size == 0) return;
    predictions_ += group.size;
    ScoreFirstOutputs(group);

    static constexpr float kFullPaces[kMembers] = {1, 1, 1, 1, 1, 1, 1, 1};
    float curvatures[kMembers] = {};
    for (std::size_t n = 0; n < group.size; ++n) {
      const auto others = windows_[group.centers[n]].outputs.subspan(1);
      if (others.empty()) continue;
      float* alone[2] = {group.trained[n]};
      predictor_.Predict({alone, 1}, kFullPaces, others, nullptr,
                         [&](std::size_t /*input*/, float more) { curvatures[n] += more; });
    }
    predictor_.Predict({group.trained, group.size}, kFullPaces, negatives, &targets,
                       [&](std::size_t n, float more) { curvatures[n] += more; });
    for (std::size_t n = 0; n < group.size; ++n) {
      const std::size_t center = group.centers[n];
      if (predictor_.measures()) {
        predictor_.AddOutputCurvature(targets[n], group.curvatures[n]);
        AddCurvature(center, curvatures[n] + group.curvatures[n]);
      }
      if (predictor_.Samples(center)) {
        predictor_.Sample(group.means[n], windows_[center].outputs, negatives);
      }
      TakeFirstOutputsStep(group, n, targets[n]);
    }
  }

  // Also copies each mean for the steps of the other outputs.
  HWY_INLINE void ScoreFirstOutputs(Group& group) {
    const std::size_t width = width_;
    Vec sums[kMembers];
    for (Vec& sum : sums) sum = Zero();
    for (std::size_t n = 0; n < group.size; ++n) {
      const float* const mean = group.means[n];
      const float* const output = predictor_.OutputValues(windows_[group.centers[n]].outputs[0]);
      float* const copy = group.trained[n];
      Vec sum = Zero();
      for (std::size_t k = 0; k < width; k += kLanes) {
        const Vec value = Load(mean + k);
        sum = hn::MulAdd(value, Load(output + k), sum);
        Store(value, copy + k);
      }
      sums[n] = sum;
    }
    GatherSums<kMembers>(sums);
    LogisticStep& step = predictor_.step();
    for (std::size_t at = 0; at < group.size; at += kLanes) {
      const Vec sign = Load(group.signs + at);
      const Vec error = step.loss.SigmoidOf(
          hn::Neg(sign) * (sums[at / kLanes] + Load(group.biases + at)), group.size - at);
      const Vec gain = error * All(step.rate);
      Store(sign * gain, group.gains + at);
      Store(hn::NegMulAdd(gain, error, gain), group.curvatures + at);
    }
    step.loss.Carry();
  }

  HWY_INLINE void TakeFirstOutputsStep(const Group& group, std::size_t n,
                                       std::uint32_t target) const {
    const std::size_t width = width_;
    float* const mean = group.means[n];
    const float* const trained = group.trained[n];
    float* const output = predictor_.OutputValues(target);
    const Vec gain = All(group.gains[n]);
    const Vec output_gain = All(group.gains[n] * predictor_.RuleOf(target).pace);
    for (std::size_t k = 0; k < width; k += kLanes) {
      const Vec value = Load(mean + k);
      const Vec old_output = Load(output + k);
      Store(hn::MulAdd(output_gain, value, old_output), output + k);
      Store(hn::MulAdd(gain, old_output, Load(trained + k) - value), mean + k);
    }
  }

  // Each input takes the whole gradient, and so moves the mean as far when the others move with it.
  void AddCurvature(std::size_t center, float curvature) {
    const Window& window = windows_[center];
    for (std::size_t n = 0; n < window.neighbors(); ++n) {
      positions_.AddCurvature(window.Neighbor(center, n), curvature);
    }
  }

  void Decay(std::size_t center, std::size_t group) const {
    const Window& window = windows_[center];
    if (window.neighbors() == 0) return;
    for (std::size_t n = 0; n < window.neighbors(); ++n) {
      const std::size_t at = window.Neighbor(center, n);
      predictor_.Decay(positions_.vectors()[at], positions_.paces()[at],
                       window.outputs.size() + shape_.negatives);
    }
    predictor_.DecayOutputs(window.outputs, 1);
    predictor_.DecayOutputs(NegativesOf(group), 1);
  }

  const WindowTrainer::Setup& setup_;
  const CbowBatch shape_;
  WindowTrainer::Memory& memory_;
  const std::span<const Window> windows_;
  const std::span<const std::uint32_t> negatives_;
  const std::size_t width_;
  PositionVectors positions_;
  Predictor predictor_;
  WindowMeans means_;
  std::optional<PositionWeights> weights_;
  std::size_t predictions_ = 0;
};

}  // namespace wordshard::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
