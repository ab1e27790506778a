// The vector that is trained at each position of a run: a row itself, or the mean of several.
#if defined(WORDSHARD_KERNELS_POSITION_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WORDSHARD_KERNELS_POSITION_VECTORS_INL_H
#undef WORDSHARD_KERNELS_POSITION_VECTORS_INL_H
#else
#define WORDSHARD_KERNELS_POSITION_VECTORS_INL_H
#endif

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/prefetch_queue-inl.h"
#include "wordshard/base/random.h"
#include "wordshard/kernels/window_steps.h"

HWY_BEFORE_NAMESPACE();
namespace wordshard::HWY_NAMESPACE {

// Calls body<n>(k) for strips of n vectors from column k, which together cover `width`.
template <std::size_t kWidest, class Body>
HWY_INLINE void InStrips(std::size_t width, const Body& body) {
  std::size_t k = 0;
  for (; k + kWidest * kLanes <= width; k += kWidest * kLanes) body.template operator()<kWidest>(k);
  for (; k + 3 * kLanes <= width; k += 3 * kLanes) body.template operator()<3>(k);
  for (; k < width; k += kLanes) body.template operator()<1>(k);
}

// Reads the mean of `rows` into two rows from `mean` on: one to train, and one to tell its change
// by. With kWrite, each of `rows` first takes that change, at its own pace.
template <bool kWrite>
HWY_NOINLINE void RenewMean(MatrixView matrix, std::span<const InputRow> rows, float* mean) {
  float* const inputs = matrix.data();
  const std::size_t width = matrix.stride();
  const Vec scale = All(1 / static_cast<float>(rows.size()));
  const float mean_pace = kWrite ? MeanPace(rows) : 0;
  const Vec per_pace = All(mean_pace > 0 ? 1 / mean_pace : 0);
  InStrips<8>(width, [&]<std::size_t kVectors>(std::size_t k) HWY_ATTR {
    Vec trained[kVectors];
    Vec changes[kVectors];
    Vec sums[kVectors];
    for (std::size_t v = 0; v < kVectors; ++v) {
      trained[v] = Load(mean + k + v * kLanes);
      changes[v] = per_pace * (trained[v] - Load(mean + width + k + v * kLanes));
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
      float* const values = mean + k + v * kLanes;
      const Vec by_other_threads = kWrite ? Load(values) - trained[v] : Zero();
      Store(sums[v] * scale + by_other_threads, values);
      Store(sums[v] * scale, values + width);
    }
  });
}

HWY_INLINE void RenewHeldMean(MatrixView inputs, HeldMeans& held, std::size_t word) {
  std::atomic_flag& renewing = held.words[word].renewing;
  if (renewing.test_and_set(std::memory_order_acquire)) return;  // Two would add its change twice.
  RenewMean<true>(inputs, held.words[word].rows, held.means.row(2 * word).data());
  renewing.clear(std::memory_order_release);
}

// A word's uses on average, but spread exponentially: equal delays would make the rows swing. The
// mean's own bits are the dice, so that one thread's result repeats.
HWY_INLINE int UsesUntilRenewal(const HeldMeans::Word& word, const float* mean) {
  Rng dice({std::bit_cast<std::uint32_t>(mean[0]), word.rows[0].row});
  const float share = static_cast<float>(1 + dice.Below(256)) / 256;
  return 1 + static_cast<int>(-std::log(share) * (static_cast<float>(word.uses) - 0.5F));
}

// Positions enter and leave in order, and at most half as many as `ring` has rows are in at once.
class PositionVectors {
 public:
  PositionVectors(const WindowTrainer::Setup& setup, MatrixView ring,
                  std::span<const Window> windows)
      : inputs_(setup.inputs),
        held_(setup.held),
        windows_(windows),
        vectors_(windows.size()),
        paces_(windows.size()),
        curvatures_(inputs_.curvature != nullptr ? windows.size() : 0) {
    for (std::size_t i = 0, slot = 0; i < windows.size(); ++i) {
      const InputRow own = windows[i].input_rows[0];
      paces_[i] = own.pace;
      if (InPlace(i)) {
        vectors_[i] = inputs_.rows.row(own.row).data();
      } else if (const HeldMeans::Word* word = Held(i)) {
        __builtin_prefetch(word);
        vectors_[i] = held_->means.row(2 * own.row).data();
      } else {
        vectors_[i] = ring.row(slot).data();
        slot = slot + 2 < ring.rows() ? slot + 2 : 0;
      }
    }
  }

  [[nodiscard]] float* const* vectors() const { return vectors_.data(); }
  [[nodiscard]] const float* paces() const { return paces_.data(); }
  void AddCurvature(std::size_t position, float curvature) { curvatures_[position] += curvature; }

  // Asks for the rows that Enter will read.
  void Expect(std::size_t position, PrefetchQueue& queue) const {
    if (InPlace(position)) return;
    const std::size_t width = inputs_.rows.stride();
    if (const HeldMeans::Word* word = Held(position)) {
      if (word->uses_left.load(std::memory_order_relaxed) > 0) return;
      queue.Add(vectors_[position] + width, width);
    }
    for (const InputRow input : windows_[position].input_rows) {
      queue.Add(inputs_.rows.row(input.row).data(), width);
    }
  }

  void Enter(std::size_t position) {
    if (InPlace(position)) return;
    const auto rows = windows_[position].input_rows;
    HeldMeans::Word* const word = Held(position);
    paces_[position] = word != nullptr ? word->pace : MeanPace(rows);
    if (word == nullptr) {
      RenewMean<false>(inputs_.rows, rows, vectors_[position]);
    } else if (word->uses_left.load(std::memory_order_relaxed) <= 0) {
      RenewHeldMean(inputs_.rows, *held_, rows[0].row);
      word->uses_left.store(UsesUntilRenewal(*word, vectors_[position]), std::memory_order_relaxed);
    }
  }

  void Leave(std::size_t position) {
    const auto rows = windows_[position].input_rows;
    if (inputs_.curvature != nullptr && curvatures_[position] != 0) {
      const float sum = static_cast<float>(inputs_.curvature_interval) * curvatures_[position];
      for (const auto [row, pace] : rows) inputs_.curvature[row] += pace * sum;
    }
    if (InPlace(position)) return;
    if (HeldMeans::Word* const word = Held(position)) {
      // A use that two threads count as one does no harm, and a locked decrement is slow.
      const int left = word->uses_left.load(std::memory_order_relaxed);
      word->uses_left.store(std::max(left - 1, 0), std::memory_order_relaxed);
    } else {
      RenewMean<true>(inputs_.rows, rows, vectors_[position]);
    }
  }

 private:
  [[nodiscard]] bool InPlace(std::size_t position) const {
    return windows_[position].input_rows.size() == 1;
  }
  [[nodiscard]] HeldMeans::Word* Held(std::size_t position) const {
    const std::uint32_t own_row = windows_[position].input_rows[0].row;
    return held_ != nullptr && own_row < held_->words.size() ? &held_->words[own_row] : nullptr;
  }

  const TrainedMatrix inputs_;
  HeldMeans* const held_;
  const std::span<const Window> windows_;
  std::vector<float*> vectors_;
  std::vector<float> paces_;
  std::vector<float> curvatures_;
};

}  // namespace wordshard::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
