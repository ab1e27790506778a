#include "wordshard/kernels/window_steps.h"

#include <algorithm>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/window_steps.cc"
#include <hwy/foreach_target.h>

#include "kernels/logistic_step-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wordshard::HWY_NAMESPACE {
namespace {

// In windows.
constexpr std::size_t kLookAhead = 2;
constexpr std::size_t kQueuedLookAhead = 6;

// Calls body<n>(k) for strips of n vectors from column k, which together cover `width`.
template <class Body>
HWY_INLINE void InStrips(std::size_t width, const Body& body) {
  std::size_t k = 0;
  for (; k + 8 * kLanes <= width; k += 8 * kLanes) body.template operator()<8>(k);
  for (; k + 3 * kLanes <= width; k += 3 * kLanes) body.template operator()<3>(k);
  for (; k < width; k += kLanes) body.template operator()<1>(k);
}

HWY_INLINE float MeanPace(std::span<const InputRow> rows) {
  float sum = 0;
  for (const InputRow input : rows) sum += input.pace;
  return sum / static_cast<float>(std::ssize(rows));
}

// The mean of several input rows, trained in their stead. The value that it started from lies
// after it, so that its change can be added to each of the rows.
class Means {
 public:
  explicit Means(MatrixView inputs) : inputs_(inputs.data()), width_(inputs.stride()) {}

  void Read(std::span<const InputRow> rows, float* mean) const { Pass<false>(rows, mean, 0); }
  // Also reads the mean anew. `pace` is what it was trained at.
  void WriteBack(std::span<const InputRow> rows, float* mean, float pace) const {
    if (pace > 0) Pass<true>(rows, mean, 1 / pace);
  }

 private:
  template <bool kWrite>
  void Pass(std::span<const InputRow> rows, float* mean, float per_pace) const {
    float* const inputs = inputs_;
    const std::size_t width = width_;
    const Vec scale = All(1 / static_cast<float>(rows.size()));
    InStrips(width, [&]<std::size_t kVectors>(std::size_t k) HWY_ATTR {
      Vec changes[kVectors];
      Vec sums[kVectors];
      for (std::size_t v = 0; v < kVectors; ++v) {
        changes[v] =
            All(per_pace) * (Load(mean + k + v * kLanes) - Load(mean + width + k + v * kLanes));
        sums[v] = Zero();
      }
      for (const auto [row, pace] : rows) {
        float* const values = inputs + row * width + k;
        for (std::size_t v = 0; v < kVectors; ++v) {
          Vec value = Load(values + v * kLanes);
          if constexpr (kWrite) {
            value = hn::MulAdd(All(pace), changes[v], value);
            Store(value, values + v * kLanes);
          }
          sums[v] += value;
        }
      }
      for (std::size_t v = 0; v < kVectors; ++v) {
        Store(sums[v] * scale, mean + k + v * kLanes);
        Store(sums[v] * scale, mean + width + k + v * kLanes);
      }
    });
  }

  float* inputs_;
  std::size_t width_;
};

// Slides over a run of windows. Within reach, a position of several rows has its mean in a ring.
class Slider {
 public:
  Slider(const WindowTrainer::Setup& setup, WindowTrainer::Memory& memory,
         std::span<const Window> windows, float rate)
      : setup_(setup),
        windows_(windows),
        width_(setup.inputs.rows.stride()),
        paired_(setup.pair_operands && !setup.cbow && HasPairedProducts()),
        means_(setup.inputs.rows),
        held_(memory.held),
        hidden_(memory.ring.view().data()),
        vectors_(windows.size()),
        paces_(windows.size()),
        curvatures_(windows.size()),
        neighbors_(2 * setup.reach),
        neighbor_paces_(2 * setup.reach) {
    step_.width = width_;
    step_.rate = rate;
    step_.zeros = hidden_;  // Only CBOW writes there, and it takes no pairs.
    const std::size_t slots = 2 * setup.reach + 1;
    for (std::size_t i = 0, slot = 1; i < windows.size(); ++i, slot = slot < slots ? slot + 1 : 1) {
      const std::uint32_t own_row = windows[i].input_rows[0].row;
      vectors_[i] = InPlace(i) ? InputValues(own_row)
                    : Held(i)  ? memory.held_means.row(2 * own_row).data()
                               : memory.ring.row(2 * slot).data();
      paces_[i] = windows[i].input_rows[0].pace;
    }
    if (setup.cbow) CountRows();
  }

  LossSum Run() {
    const std::size_t count = windows_.size();
    const std::size_t reach = setup_.reach;
    double predictions = 0;
    for (std::size_t i = 0; i < std::min(reach, count); ++i) Enter(i);
    for (std::size_t i = 0; i < count; ++i) {
      if (i + reach < count) Enter(i + reach);
      LookAhead(i);
      const Window& window = windows_[i];
      const std::size_t neighbors = window.before + window.after;
      for (std::size_t n = 0; n < neighbors; ++n) {
        neighbors_[n] = vectors_[Neighbor(i, n)];
        neighbor_paces_[n] = paces_[Neighbor(i, n)];
      }
      if (neighbors > 0 && setup_.cbow) PredictFromMean(i, neighbors);
      if (neighbors > 0 && !setup_.cbow) PredictFromEach(i, neighbors);
      if (neighbors > 0 && i % kDecayInterval == 0 && setup_.weight_decay > 0) Decay(i, neighbors);
      predictions += static_cast<double>(setup_.cbow ? neighbors > 0 : neighbors);
      if (i >= reach) Leave(i - reach);
    }
    for (std::size_t i = count - std::min(reach, count); i < count; ++i) Leave(i);
    return {Total(Load(step_.loss)), predictions};
  }

 private:
  float* InputValues(std::uint32_t row) const { return setup_.inputs.rows.data() + row * width_; }
  float* OutputValues(std::uint32_t output) const {
    return setup_.outputs.rows.data() + (output & ~kPositive) * width_;
  }
  const OutputRule& RuleOf(std::uint32_t output) const {
    return setup_.output_rules[output & ~kPositive];
  }
  // The position of a window's nth neighbour.
  std::size_t Neighbor(std::size_t center, std::size_t n) const {
    const std::size_t position = center - windows_[center].before + n;
    return position + (position >= center ? 1 : 0);
  }
  bool InPlace(std::size_t position) const { return windows_[position].input_rows.size() == 1; }

  void CountRows() {
    row_counts_.resize(windows_.size());
    rows_before_.resize(windows_.size() + 1);
    for (std::size_t i = 0; i < windows_.size(); ++i) {
      row_counts_[i] = static_cast<float>(std::ssize(windows_[i].input_rows));
      rows_before_[i + 1] = rows_before_[i] + std::ssize(windows_[i].input_rows);
    }
  }

  WindowTrainer::HeldWord* Held(std::size_t position) const {
    const std::uint32_t own_row = windows_[position].input_rows[0].row;
    return own_row < held_.size() ? &held_[own_row] : nullptr;
  }

  void LookAhead(std::size_t center) {
    const std::size_t last = windows_.size() - 1;
    const auto outputs = windows_[std::min(center + kLookAhead, last)].outputs;
    const std::size_t entering = std::min(center + setup_.reach + kLookAhead, last);
    step_.ahead[0] = vectors_[entering];
    for (const std::size_t j : {0, 1}) {
      const std::uint32_t output = outputs[std::min(j, outputs.size() - 1)];
      step_.ahead[1 + j] = OutputValues(output);
      __builtin_prefetch(&RuleOf(output));
    }

    const std::size_t far = center + kQueuedLookAhead;
    const auto far_outputs = windows_[std::min(far, last)].outputs;
    for (std::size_t j = 2; j < std::min(far_outputs.size(), setup_.cold_outputs); ++j) {
      step_.queue.Add(OutputValues(far_outputs[j]), width_);
    }
    const std::size_t coming = far + setup_.reach;
    if (coming > last || InPlace(coming)) return;
    const WindowTrainer::HeldWord* held = Held(coming);
    if (held != nullptr && !held->rows.empty() && held->uses + 1 < setup_.held_uses) return;
    for (const InputRow input : windows_[coming].input_rows) {
      step_.queue.Add(InputValues(input.row), width_);
    }
  }

  void Enter(std::size_t position) {
    if (InPlace(position)) return;
    const auto rows = windows_[position].input_rows;
    paces_[position] = MeanPace(rows);
    WindowTrainer::HeldWord* held = Held(position);
    if (held == nullptr || std::exchange(held->rows, rows).empty())
      means_.Read(rows, vectors_[position]);
  }

  void Leave(std::size_t position) {
    const auto rows = windows_[position].input_rows;
    if (setup_.inputs.curvature) {
      for (const auto [row, pace] : rows)
        setup_.inputs.curvature[row] += pace * curvatures_[position];
    }
    if (InPlace(position)) return;
    if (WindowTrainer::HeldWord* held = Held(position)) {
      if (++held->uses < setup_.held_uses) return;
      held->uses = 0;
    }
    means_.WriteBack(rows, vectors_[position], paces_[position]);
  }

  void PredictFromEach(std::size_t center, std::size_t neighbors) {
    for (std::size_t first = 0; first < neighbors; first += kStepInputs) {
      const std::size_t count = std::min(kStepInputs, neighbors - first);
      step_.input_paces = &neighbor_paces_[first];
      Predict(center, &neighbors_[first], count, [&](std::size_t n, float curvature) {
        curvatures_[Neighbor(center, first + n)] += curvature;
      });
    }
  }

  void PredictFromMean(std::size_t center, std::size_t neighbors) {
    const std::size_t width = width_;
    float* hidden = hidden_;
    float* const* const vectors = neighbors_.data();
    const std::size_t before = windows_[center].before;
    const float* const row_counts = &row_counts_[center - before];
    const auto weight = [=](std::size_t n) { return row_counts[n + (n >= before ? 1 : 0)]; };
    const float rows = static_cast<float>(rows_before_[center + windows_[center].after + 1] -
                                          rows_before_[center - before]) -
                       row_counts_[center];
    const Vec scale = All(1 / rows);
    InStrips(width, [&]<std::size_t kVectors>(std::size_t k) HWY_ATTR {
      Vec sums[kVectors];
      for (Vec& sum : sums) sum = Zero();
      for (std::size_t n = 0; n < neighbors; ++n) {
        for (std::size_t v = 0; v < kVectors; ++v) {
          sums[v] = hn::MulAdd(All(weight(n)), Load(vectors[n] + k + v * kLanes), sums[v]);
        }
      }
      for (std::size_t v = 0; v < kVectors; ++v) {
        Store(sums[v] * scale, hidden + k + v * kLanes);
        Store(sums[v] * scale, hidden + width + k + v * kLanes);
      }
    });
    static constexpr float kFullPace = 1;
    step_.input_paces = &kFullPace;
    const float* const paces = neighbor_paces_.data();
    Predict(center, &hidden, 1, [&](std::size_t /*input*/, float curvature) {
      // Each takes the whole gradient, and so moves the mean as far when the others move with it.
      for (std::size_t n = 0; n < neighbors; ++n) curvatures_[Neighbor(center, n)] += curvature;
    });
    InStrips(width, [&]<std::size_t kVectors>(std::size_t k) HWY_ATTR {
      Vec changes[kVectors];
      for (std::size_t v = 0; v < kVectors; ++v) {
        changes[v] = Load(hidden + k + v * kLanes) - Load(hidden + width + k + v * kLanes);
      }
      for (std::size_t n = 0; n < neighbors; ++n) {
        float* const values = vectors[n] + k;
        const Vec pace = All(paces[n]);
        for (std::size_t v = 0; v < kVectors; ++v) {
          Store(hn::MulAdd(pace, changes[v], Load(values + v * kLanes)), values + v * kLanes);
        }
      }
    });
  }

  // Trains `inputs` against the window's outputs.
  template <class AddCurvature>
  HWY_INLINE void Predict(std::size_t center, float** inputs, std::size_t input_count,
                          const AddCurvature& add_input_curvature) {
    const auto outputs = windows_[center].outputs;
    step_.inputs = inputs;
    step_.input_count = input_count;
    for (std::size_t first = 0; first < outputs.size(); first += kStepOutputs) {
      const std::size_t count = std::min(kStepOutputs, outputs.size() - first);
      std::uint32_t labels = 0;
      for (std::size_t j = 0; j < count; ++j) {
        step_.outputs[j] = OutputValues(outputs[first + j]);
        step_.output_rules[j] = RuleOf(outputs[first + j]);
        labels |= (outputs[first + j] / kPositive) << j;
      }
      step_.labels = labels;
      if (paired_) {
        TakeStep<PairedOperands>(step_, count);
      } else {
        TakeStep<WholeOperands>(step_, count);
      }
      if (!setup_.outputs.curvature) continue;
      float output_sums[kStepOutputs] = {};
      for (std::size_t i = 0; i < input_count; ++i) {
        float input_sum = 0;
        for (std::size_t j = 0; j < count; ++j) {
          input_sum += step_.curvatures[i * count + j];
          output_sums[j] += step_.curvatures[i * count + j];
        }
        add_input_curvature(i, input_sum);
      }
      for (std::size_t j = 0; j < count; ++j) {
        setup_.outputs.curvature[outputs[first + j] & ~kPositive] +=
            step_.output_rules[j].pace * output_sums[j];
      }
    }
    if (setup_.inputs.partners && center % setup_.inputs.partners->interval == 0) {
      Sample(*setup_.inputs.partners,
             OutputValues(outputs[setup_.inputs.partners->taken % outputs.size()]));
      Sample(*setup_.outputs.partners, inputs[0]);
    }
  }

  HWY_NOINLINE void Decay(std::size_t center, std::size_t neighbors) const {
    const auto outputs = windows_[center].outputs;
    const auto shrink = [&](float* row, float pace, std::size_t pairs) HWY_ATTR {
      const float step = kDecayInterval * setup_.weight_decay * step_.rate * pace;
      const Vec kept = All(1 / (1 + step * static_cast<float>(pairs)));  // Never below zero.
      for (std::size_t k = 0; k < width_; k += kLanes) Store(kept * Load(row + k), row + k);
    };
    for (std::size_t n = 0; n < neighbors; ++n) {
      shrink(neighbors_[n], neighbor_paces_[n], outputs.size());
    }
    for (const std::uint32_t output : outputs) {
      shrink(OutputValues(output), RuleOf(output).pace, setup_.cbow ? 1 : neighbors);
    }
  }

  void Sample(PartnerSample& sample, const float* vector) const {
    Copy(vector, sample.vectors.row(sample.taken++ % sample.vectors.rows()).data(), width_);
  }

  const WindowTrainer::Setup setup_;
  const std::span<const Window> windows_;
  const std::size_t width_;
  const bool paired_;
  const Means means_;
  const std::span<WindowTrainer::HeldWord> held_;
  float* const hidden_;
  std::vector<float*> vectors_;    // By position.
  std::vector<float> paces_;       // By position.
  std::vector<float> curvatures_;  // By position.
  std::vector<float*> neighbors_;
  std::vector<float> neighbor_paces_;
  std::vector<float> row_counts_;          // By position, for CBOW.
  std::vector<std::int64_t> rows_before_;  // Their running sum.
  LogisticStep step_;
};

}  // namespace

LossSum TrainWindows(const WindowTrainer::Setup& setup, WindowTrainer::Memory& memory,
                     std::span<const Window> windows, float rate) {
  return Slider(setup, memory, windows, rate).Run();
}

void ReleaseHeldWords(const WindowTrainer::Setup& setup, WindowTrainer::Memory& memory) {
  for (std::size_t word = 0; word < memory.held.size(); ++word) {
    const auto [rows, uses] = std::exchange(memory.held[word], {});
    if (uses == 0) continue;
    Means(setup.inputs.rows)
        .WriteBack(rows, memory.held_means.row(2 * word).data(), MeanPace(rows));
  }
}

}  // namespace wordshard::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wordshard {

HWY_EXPORT(TrainWindows);

HWY_EXPORT(ReleaseHeldWords);

WindowTrainer::WindowTrainer(const Setup& setup)
    : setup_(setup),
      memory_{Matrix(2 * (2 * setup.reach + 2), setup.inputs.rows.columns()),
              Matrix(2 * setup.held_words, setup.inputs.rows.columns()),
              std::vector<HeldWord>(setup.held_words)} {}

LossSum WindowTrainer::Train(std::span<const Window> windows, float rate) {
  return HWY_DYNAMIC_DISPATCH(TrainWindows)(setup_, memory_, windows, rate);
}

void WindowTrainer::Flush() { HWY_DYNAMIC_DISPATCH(ReleaseHeldWords)(setup_, memory_); }

bool PairedProductsAreFaster() {
#if HWY_ARCH_X86_64
  // AMD's cores take a pair in the time of one float. Intel's take longer than for two.
  return __builtin_cpu_is("amd");
#else
  return false;
#endif
}

}  // namespace wordshard
#endif
