// One gradient step of logistic loss between a few input rows and a few output rows.
#if defined(WORDSHARD_KERNELS_LOGISTIC_STEP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WORDSHARD_KERNELS_LOGISTIC_STEP_INL_H
#undef WORDSHARD_KERNELS_LOGISTIC_STEP_INL_H
#else
#define WORDSHARD_KERNELS_LOGISTIC_STEP_INL_H
#endif

#include <bit>
#include <utility>

#include "kernels/logistic_loss-inl.h"
#include "kernels/operands-inl.h"
#include "kernels/prefetch_queue-inl.h"
#include "wordshard/kernels/window_steps.h"

HWY_BEFORE_NAMESPACE();
namespace wordshard::HWY_NAMESPACE {

struct LogisticStep {
  // Pair (i, j) is at i * outputs + j. The slack takes the last vector's unused lanes.
  static constexpr std::size_t kPairs = kStepInputs * kStepOutputs + 2 * kFloatsPerLine;

  float** inputs = nullptr;  // With room for one more.
  const float* input_paces = nullptr;
  std::size_t input_count = 0;
  float* outputs[kStepOutputs] = {};
  OutputRule output_rules[kStepOutputs];
  std::uint32_t labels = 0;   // Bit j is output j's.
  std::uint64_t skipped = 0;  // A bit for each pair of label 0 that takes no step.
  std::size_t width = 0;
  float rate = 0;
  float* zeros = nullptr;  // A row that evens up an odd count of inputs.
  // Rows to fetch meanwhile: the three that every window needs, and any others.
  const float* ahead[3] = {};
  PrefetchQueue queue;

  alignas(64) float scores[kPairs] = {};
  alignas(64) float pair_paces[kPairs] = {};                // Of each pair's input.
  alignas(64) float input_gains[kPairs] = {};               // The gains at those paces.
  alignas(64) float output_paces[2 * kFloatsPerLine] = {};  // Over and over.
  alignas(64) float output_gains[kPairs] = {};
  // The gain of (i, j), joined with that of the next output, and with that of the next input.
  alignas(64) float along_outputs[kPairs] = {};
  alignas(64) float along_inputs[kPairs] = {};
  alignas(64) float curvatures[kPairs] = {};
  LogisticLoss loss;
};

// Joins kVectors vectors of a row, and zeros for the rest.
template <class Operands, std::size_t kVectors>
HWY_INLINE Vec LoadOperand(const float* from) {
  Vec vectors[Operands::kDepth];
  for (std::size_t v = 0; v < Operands::kDepth; ++v) {
    vectors[v] = v < kVectors ? Load(from + v * kLanes) : Zero();
  }
  return Operands::Join(vectors);
}

template <class Operands, std::size_t kRows, std::size_t kOutputs, std::size_t kVectors>
HWY_INLINE void ScoreColumns(float* const* input_rows, float* const* output_rows, std::size_t k,
                             Vec* sums) {
  Vec inputs[kRows];
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kRows; ++i) {
    inputs[i] = LoadOperand<Operands, kVectors>(input_rows[i] + k);
  }
#pragma GCC unroll 8
  for (std::size_t j = 0; j < kOutputs; ++j) {
    const Vec output = LoadOperand<Operands, kVectors>(output_rows[j] + k);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kRows; ++i) {
      sums[i * kOutputs + j] = Operands::MulAdd(inputs[i], output, sums[i * kOutputs + j]);
    }
  }
}

// Scores kRows inputs against all the outputs, in one tile of registers.
template <class Operands, std::size_t kRows, std::size_t kOutputs>
HWY_INLINE void ScoreTile(LogisticStep& step, std::size_t first_input) {
  constexpr std::size_t kCount = kRows * kOutputs;
  constexpr std::size_t kDepth = Operands::kDepth;
  Vec sums[kCount];
#pragma GCC unroll 8
  for (std::size_t j = 0; j < kOutputs; ++j) {
    const Vec bias = hn::IfThenElseZero(hn::FirstN(kFloats, 1), All(step.output_rules[j].bias));
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kRows; ++i) sums[i * kOutputs + j] = bias;
  }
  float* const* const inputs = step.inputs + first_input;
  std::size_t k = 0;
  for (; k + kDepth * kLanes <= step.width; k += kDepth * kLanes) {
    ScoreColumns<Operands, kRows, kOutputs, kDepth>(inputs, step.outputs, k, sums);
  }
  if (kDepth > 1 && k < step.width) {
    ScoreColumns<Operands, kRows, kOutputs, 1>(inputs, step.outputs, k, sums);
  }
  GatherSums<kCount>(sums);
#pragma GCC unroll 4
  for (std::size_t pair = 0; pair < kCount; pair += kLanes) {
    hn::StoreU(sums[pair / kLanes], kFloats, step.scores + first_input * kOutputs + pair);
  }
}

// Turns the scores into gains, curvatures and loss.
template <std::size_t kOutputs>
HWY_INLINE void FindGains(LogisticStep& step) {
  alignas(64) static constexpr std::int32_t kLaneBits[kFloatsPerLine] = {
      1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
  // Enough copies of the labels for a vector that starts at any output.
  constexpr std::size_t kBits = (kFloatsPerLine / kOutputs + 2) * kOutputs;
  constexpr std::uint32_t kRepeat = ((1U << kBits) - 1) / ((1U << kOutputs) - 1);
  const std::uint32_t labels = step.labels * kRepeat;
  const std::size_t pairs = step.input_count * kOutputs;
  const Vec rate = All(step.rate);
  for (std::size_t at = 0; at < pairs; at += kLanes) {
    const auto positive = hn::RebindMask(
        kFloats, hn::TestBit(hn::Set(kInts, static_cast<std::int32_t>(labels >> at % kOutputs)),
                             hn::Load(kInts, kLaneBits)));
    const Vec score = Load(step.scores + at);
    const Vec error =
        step.loss.SigmoidOf(hn::IfThenElse(positive, hn::Neg(score), score), pairs - at);
    const Vec gain = error * rate;
    const Vec signed_gain = hn::IfThenElse(positive, gain, hn::Neg(gain));
    Store(signed_gain * hn::LoadU(kFloats, step.output_paces + at % kOutputs),
          step.output_gains + at);
    Store(signed_gain * Load(step.pair_paces + at), step.input_gains + at);
    Store(hn::NegMulAdd(gain, error, gain), step.curvatures + at);
  }
  step.loss.Carry();
}

// Of an output that was drawn twice, the later store wins, so it must carry both gains.
template <std::size_t kOutputs>
HWY_INLINE void SumGainsOfRepeats(LogisticStep& step) {
#pragma GCC unroll 8
  for (std::size_t j = 0; j < kOutputs; ++j) {
#pragma GCC unroll 8
    for (std::size_t later = j + 1; later < kOutputs; ++later) {
      if (HWY_LIKELY(step.outputs[j] != step.outputs[later])) continue;
#pragma GCC unroll 1
      for (std::size_t at = 0; at < step.input_count * kOutputs; at += kOutputs) {
        step.output_gains[at + later] += std::exchange(step.output_gains[at + j], 0);
      }
    }
  }
}

// A step's pointers as locals. Vector stores may alias anything, and would force them to be
// reloaded.
template <std::size_t kOutputs>
struct StepRows {
  float* const* inputs;
  std::size_t input_count;
  const float* along_outputs;
  const float* along_inputs;
  float* outputs[kOutputs];
  const float* ahead[3];
};

// Updates kVectors vectors' worth of columns from column k, in every row.
template <class Operands, std::size_t kVectors, std::size_t kOutputs>
HWY_INLINE void UpdateColumns(const StepRows<kOutputs>& rows, std::size_t k) {
  constexpr std::size_t kDepth = Operands::kDepth;
  Vec outputs[(kOutputs + kDepth - 1) / kDepth][kVectors];
  Vec moved[kOutputs][kVectors];
#pragma GCC unroll 4
  for (std::size_t v = 0; v < kVectors; ++v) {
#pragma GCC unroll 4
    for (const float* row : rows.ahead) PrefetchLine(row + k + v * kLanes);
#pragma GCC unroll 8
    for (std::size_t j = 0; j < kOutputs; ++j) moved[j][v] = Load(rows.outputs[j] + k + v * kLanes);
#pragma GCC unroll 8
    for (std::size_t j = 0; j < kOutputs; j += kDepth) {
      Vec group[kDepth];
      for (std::size_t d = 0; d < kDepth; ++d)
        group[d] = j + d < kOutputs ? moved[j + d][v] : Zero();
      outputs[j / kDepth][v] = Operands::Join(group);
    }
  }
  for (std::size_t i = 0; i < rows.input_count; i += kDepth) {
    Vec before[kVectors][kDepth];
#pragma GCC unroll 2
    for (std::size_t d = 0; d < kDepth; ++d) {
      float* const row = rows.inputs[i + d] + k;
      Vec after[kVectors];
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kVectors; ++v) after[v] = before[v][d] = Load(row + v * kLanes);
#pragma GCC unroll 8
      for (std::size_t j = 0; j < kOutputs; j += kDepth) {
        const Vec gain = All(rows.along_outputs[(i + d) * kOutputs + j]);
#pragma GCC unroll 4
        for (std::size_t v = 0; v < kVectors; ++v) {
          after[v] = Operands::MulAdd(gain, outputs[j / kDepth][v], after[v]);
        }
      }
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kVectors; ++v) Store(after[v], row + v * kLanes);
    }
#pragma GCC unroll 8
    for (std::size_t j = 0; j < kOutputs; ++j) {
      const Vec gain = All(rows.along_inputs[i * kOutputs + j]);
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kVectors; ++v) {
        moved[j][v] = Operands::MulAdd(gain, Operands::Join(before[v]), moved[j][v]);
      }
    }
  }
#pragma GCC unroll 8
  for (std::size_t j = 0; j < kOutputs; ++j) {
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kVectors; ++v) Store(moved[j][v], rows.outputs[j] + k + v * kLanes);
  }
}

template <class Operands, std::size_t kOutputs>
HWY_INLINE void JoinGains(LogisticStep& step) {
  const std::size_t pairs = step.input_count * kOutputs;
  const bool odd = step.input_count % 2 == 1;
  if (odd) {
    step.inputs[step.input_count] = step.zeros;
    hn::StoreU(Zero(), kFloats, step.output_gains + pairs);
    hn::StoreU(Zero(), kFloats, step.input_gains + pairs);
  }
  for (std::size_t at = 0; at < pairs + (odd ? kOutputs : 0); at += kLanes) {
    Vec gains[2] = {Load(step.input_gains + at),
                    Operands::template LoadPast<1>(step.input_gains + at)};
    Store(Operands::Join(gains), step.along_outputs + at);
    gains[0] = Load(step.output_gains + at);
    gains[1] = Operands::template LoadPast<kOutputs>(step.output_gains + at);
    Store(Operands::Join(gains), step.along_inputs + at);
  }
}

template <class Operands, std::size_t kOutputs>
HWY_NOINLINE void TakeStep(LogisticStep& step) {
  constexpr bool kHas32Registers = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM_A64;
  const std::size_t count = step.input_count;
  const std::size_t width = step.width;
  step.queue.FetchOne(width);
  for (std::size_t i = 0; i < count; ++i) {  // The next store overwrites each one's excess.
    for (std::size_t j = 0; j < kOutputs; j += kLanes) {
      hn::StoreU(All(step.input_paces[i]), kFloats, step.pair_paces + i * kOutputs + j);
    }
  }
#pragma GCC unroll 32
  for (std::size_t at = 0; at < kLanes + kOutputs - 1; ++at) {
    step.output_paces[at] = step.output_rules[at % kOutputs].pace;
  }
  std::size_t i = 0;
  if constexpr (kHas32Registers) {
    for (; i + 4 <= count; i += 4) ScoreTile<Operands, 4, kOutputs>(step, i);
  }
  for (; i + 2 <= count; i += 2) ScoreTile<Operands, 2, kOutputs>(step, i);
  if (i < count) ScoreTile<Operands, 1, kOutputs>(step, i);
  for (std::uint64_t left = step.skipped; left != 0; left &= left - 1) {
    step.scores[std::countr_zero(left)] = -100;
  }
  FindGains<kOutputs>(step);
  SumGainsOfRepeats<kOutputs>(step);
  step.queue.FetchOne(width);
  step.queue.FetchOne(width);

  StepRows<kOutputs> rows{step.inputs,       count, step.input_gains,
                          step.output_gains, {},    {step.ahead[0], step.ahead[1], step.ahead[2]}};
  for (std::size_t j = 0; j < kOutputs; ++j) rows.outputs[j] = step.outputs[j];
  if constexpr (Operands::kDepth > 1) {
    JoinGains<Operands, kOutputs>(step);
    rows.along_outputs = step.along_outputs;
    rows.along_inputs = step.along_inputs;
  }
  std::size_t k = 0;
  if constexpr (kHas32Registers) {
    for (; k + kLanes < width; k += 2 * kLanes) {
      step.queue.FetchOne(width);
      UpdateColumns<Operands, 2>(rows, k);
    }
  }
  for (; k < width; k += kLanes) {
    if (k % (2 * kFloatsPerLine) == 0) step.queue.FetchOne(width);
    UpdateColumns<Operands, 1>(rows, k);
  }
}

template <class Operands>
HWY_INLINE void TakeStep(LogisticStep& step, std::size_t output_count) {
  static constexpr void (*kByOutputCount[kStepOutputs])(LogisticStep&) = {
      TakeStep<Operands, 1>, TakeStep<Operands, 2>, TakeStep<Operands, 3>,
      TakeStep<Operands, 4>, TakeStep<Operands, 5>, TakeStep<Operands, 6>};
  kByOutputCount[output_count - 1](step);
}

}  // namespace wordshard::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
