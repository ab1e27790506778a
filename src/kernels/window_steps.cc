#include "wordshard/kernels/window_steps.h"

#include <algorithm>
#include <cmath>

#include "wordshard/base/copy.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/window_steps.cc"
#include <hwy/foreach_target.h>

#include "kernels/cbow-inl.h"
#include "kernels/skip_gram-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wordshard::HWY_NAMESPACE {

LossSum TrainWindows(const WindowTrainer::Setup& setup, WindowTrainer::Memory& memory,
                     std::span<const Window> windows, std::span<const std::uint32_t> negatives,
                     float rate) {
  return setup.cbow ? Cbow(setup, memory, windows, negatives, rate).Run()
                    : SkipGram(setup, memory, windows, rate).Run();
}

void ReleaseHeldMeans(MatrixView inputs, HeldMeans& held) {
  for (std::size_t word = 0; word < held.words.size(); ++word) {
    std::atomic<int>& uses_left = held.words[word].uses_left;
    if (uses_left == HeldMeans::kUnread) continue;  // Reading leaves its line with all threads.
    if (uses_left.exchange(HeldMeans::kUnread) != HeldMeans::kUnread) {
      RenewHeldMean(inputs, held, word);
    }
  }
}

}  // namespace wordshard::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wordshard {

HWY_EXPORT(TrainWindows);

HWY_EXPORT(ReleaseHeldMeans);

HeldMeans::HeldMeans(std::size_t count, std::size_t dim) : words(count), means(2 * count, dim) {}

void HeldMeans::Hold(std::size_t word, std::span<const InputRow> rows, int uses) {
  words[word].rows = rows;
  words[word].uses = uses;
  words[word].pace = MeanPace(rows);
}

WindowTrainer::WindowTrainer(const Setup& setup) : setup_(setup) {
  const std::size_t dim = setup.inputs.rows.columns();
  const std::size_t batch = setup.cbow ? setup.cbow->windows() : 1;
  const std::size_t reached = batch + 2 * setup.reach;
  memory_.ring = Matrix(2 * reached, dim);
  memory_.zeros = Matrix(1, dim);
  if (!setup.cbow) return;
  memory_.means = Matrix(batch, dim);
  memory_.trained = Matrix(setup.cbow->members, dim);
  memory_.position_weights = Matrix(2 * setup.position_weights.rows(), dim);
  memory_.running_sums = Matrix(reached + 1, Memory::kRunningSumColumns);
}

LossSum WindowTrainer::Train(std::span<const Window> windows,
                             std::span<const std::uint32_t> negatives, float rate) {
  const LossSum loss =
      HWY_DYNAMIC_DISPATCH(TrainWindows)(setup_, memory_, windows, negatives, rate);
  memory_.earlier_windows += windows.size();
  return loss;
}

void WindowTrainer::Flush() const {
  if (setup_.held == nullptr) return;
  HWY_DYNAMIC_DISPATCH(ReleaseHeldMeans)(setup_.inputs.rows, *setup_.held);
}

void ScalePositionWeights(ConstMatrixView trained, MatrixView scaled) {
  std::vector<float> scales(trained.columns());
  for (std::size_t row = 0; row < trained.rows(); ++row) {
    CopyRange(trained.row(row), scaled.row(row).begin());  // Other threads change them.
    for (std::size_t k = 0; k < scales.size(); ++k)
      scales[k] += scaled.row(row)[k] * scaled.row(row)[k];
  }
  for (float& scale : scales) scale = std::sqrt(static_cast<float>(trained.rows()) / scale);
  for (std::size_t row = 0; row < trained.rows(); ++row) {
    for (std::size_t k = 0; k < scales.size(); ++k) scaled.row(row)[k] *= scales[k];
  }
}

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
