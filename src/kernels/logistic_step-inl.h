// One gradient step of logistic loss between a few input rows and a few output rows.
#if defined(WORDSHARD_KERNELS_LOGISTIC_STEP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WORDSHARD_KERNELS_LOGISTIC_STEP_INL_H
#undef WORDSHARD_KERNELS_LOGISTIC_STEP_INL_H
#else
#define WORDSHARD_KERNELS_LOGISTIC_STEP_INL_H
#endif

#include "kernels/math-inl.h"
#include "wordshard/kernels/window_steps.h"

HWY_BEFORE_NAMESPACE();
namespace wordshard::HWY_NAMESPACE {

struct LogisticStep {
  // Pair (i, j) is at i * outputs + j. The slack takes the last vector's unused lanes.
  static constexpr std::size_t kPairs = kStepInputs * kStepOutputs + kFloatsPerLine;

  float* const* inputs = nullptr;
  std::size_t input_count = 0;
  float* outputs[kStepOutputs] = {};
  std::uint32_t labels = 0;  // Bit j is output j's.
  std::size_t width = 0;
  float rate = 0;
  const float* ahead[3] = {};

  float gains[kPairs] = {};
  float curvatures[kPairs] = {};
  alignas(64) float loss[kFloatsPerLine] = {};  // Summed by lane.
};

// Scores kRows inputs against all the outputs, in one tile of registers.
template <std::size_t kRows, std::size_t kOutputs>
HWY_INLINE void ScoreTile(LogisticStep& step, std::size_t first_input) {
  constexpr std::size_t kCount = kRows * kOutputs;
  Vec sums[kCount];
#pragma GCC unroll 32
  for (Vec& sum : sums) sum = Zero();
  for (std::size_t k = 0; k < step.width; k += kLanes) {
    Vec inputs[kRows];
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kRows; ++i) inputs[i] = Load(step.inputs[first_input + i] + k);
#pragma GCC unroll 8
    for (std::size_t j = 0; j < kOutputs; ++j) {
      const Vec output = Load(step.outputs[j] + k);
#pragma GCC unroll 4
      for (std::size_t i = 0; i < kRows; ++i) {
        sums[i * kOutputs + j] = hn::MulAdd(inputs[i], output, sums[i * kOutputs + j]);
      }
    }
  }
  GatherSums<kCount>(sums);

  alignas(64) static constexpr std::int32_t kLaneBits[kFloatsPerLine] = {
      1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
  constexpr std::uint32_t kRepeatForEachRow = ((1U << kCount) - 1) / ((1U << kOutputs) - 1);
  const std::uint32_t labels = step.labels * kRepeatForEachRow;
#pragma GCC unroll 4
  for (std::size_t pair = 0; pair < kCount; pair += kLanes) {
    const auto positive = hn::RebindMask(
        kFloats, hn::TestBit(hn::Set(kInts, static_cast<std::int32_t>(labels >> pair)),
                             hn::Load(kInts, kLaneBits)));
    const Vec score = sums[pair / kLanes];
    const auto [error, loss] = LogisticOf(hn::IfThenElse(positive, hn::Neg(score), score));
    const Vec gain = error * All(step.rate);
    const std::size_t at = first_input * kOutputs + pair;
    hn::StoreU(hn::IfThenElse(positive, gain, hn::Neg(gain)), kFloats, step.gains + at);
    hn::StoreU(hn::NegMulAdd(gain, error, gain), kFloats, step.curvatures + at);
    Store(Load(step.loss) + hn::IfThenElseZero(hn::FirstN(kFloats, kCount - pair), loss),
          step.loss);
  }
}

// A step's pointers as locals. Vector stores may alias anything, and would force them to be
// reloaded.
template <std::size_t kOutputs>
struct StepRows {
  float* const* inputs;
  std::size_t input_count;
  const float* gains;
  float* outputs[kOutputs];
  const float* ahead[3];
};

// Updates kVectors vectors' worth of columns from column k, in every row.
template <std::size_t kVectors, std::size_t kOutputs>
HWY_INLINE void UpdateColumns(const StepRows<kOutputs>& rows, std::size_t k) {
  Vec outputs[kOutputs][kVectors];
  Vec changes[kOutputs][kVectors];
#pragma GCC unroll 4
  for (std::size_t v = 0; v < kVectors; ++v) {
#pragma GCC unroll 4
    for (const float* row : rows.ahead) PrefetchLine(row + k + v * kLanes);
#pragma GCC unroll 8
    for (std::size_t j = 0; j < kOutputs; ++j) {
      outputs[j][v] = Load(rows.outputs[j] + k + v * kLanes);
      changes[j][v] = Zero();
    }
  }
  for (std::size_t i = 0; i < rows.input_count; ++i) {
    float* const row = rows.inputs[i] + k;
    Vec before[kVectors];
    Vec after[kVectors];
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kVectors; ++v) after[v] = before[v] = Load(row + v * kLanes);
#pragma GCC unroll 8
    for (std::size_t j = 0; j < kOutputs; ++j) {
      const Vec gain = All(rows.gains[i * kOutputs + j]);
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kVectors; ++v) {
        after[v] = hn::MulAdd(gain, outputs[j][v], after[v]);
        changes[j][v] = hn::MulAdd(gain, before[v], changes[j][v]);
      }
    }
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kVectors; ++v) Store(after[v], row + v * kLanes);
  }
  // Loading again counts both changes of a row that was drawn twice.
#pragma GCC unroll 8
  for (std::size_t j = 0; j < kOutputs; ++j) {
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kVectors; ++v) {
      float* const row = rows.outputs[j] + k + v * kLanes;
      Store(Load(row) + changes[j][v], row);
    }
  }
}

template <std::size_t kOutputs>
HWY_NOINLINE void TakeStep(LogisticStep& step) {
  constexpr bool kHas32Registers = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM_A64;
  const std::size_t count = step.input_count;
  std::size_t i = 0;
  if constexpr (kHas32Registers) {
    for (; i + 4 <= count; i += 4) ScoreTile<4, kOutputs>(step, i);
  }
  for (; i + 2 <= count; i += 2) ScoreTile<2, kOutputs>(step, i);
  if (i < count) ScoreTile<1, kOutputs>(step, i);

  StepRows<kOutputs> rows{
      step.inputs, count, step.gains, {}, {step.ahead[0], step.ahead[1], step.ahead[2]}};
  for (std::size_t j = 0; j < kOutputs; ++j) rows.outputs[j] = step.outputs[j];
  const std::size_t width = step.width;
  if (count == 1) {  // CBOW's case, in which the gains can stay in registers.
    float* const input = step.inputs[0];
    float gains[kOutputs];
    for (std::size_t j = 0; j < kOutputs; ++j) gains[j] = step.gains[j];
    rows.inputs = &input;
    rows.gains = gains;
    for (std::size_t k = 0; k < width; k += kLanes) UpdateColumns<1>(rows, k);
    return;
  }
  std::size_t k = 0;
  if constexpr (kHas32Registers) {
    for (; k + kLanes < width; k += 2 * kLanes) UpdateColumns<2>(rows, k);
  }
  for (; k < width; k += kLanes) UpdateColumns<1>(rows, k);
}

HWY_INLINE void TakeStep(LogisticStep& step, std::size_t output_count) {
  static constexpr void (*kByOutputCount[kStepOutputs])(LogisticStep&) = {
      TakeStep<1>, TakeStep<2>, TakeStep<3>, TakeStep<4>, TakeStep<5>, TakeStep<6>};
  kByOutputCount[output_count - 1](step);
}

}  // namespace wordshard::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
