// The means of a batch of CBOW's windows, and the way back from their gradients to the inputs.
#if defined(WORDSHARD_KERNELS_WINDOW_MEANS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WORDSHARD_KERNELS_WINDOW_MEANS_INL_H
#undef WORDSHARD_KERNELS_WINDOW_MEANS_INL_H
#else
#define WORDSHARD_KERNELS_WINDOW_MEANS_INL_H
#endif

#include "kernels/position_vectors-inl.h"
#include "wordshard/base/parallel.h"

HWY_BEFORE_NAMESPACE();
namespace wordshard::HWY_NAMESPACE {

// By running sums, so that a window costs the same at any width, and takes no branch.
class WindowMeans {
 public:
  WindowMeans(const WindowTrainer::Setup& setup, WindowTrainer::Memory& memory,
              std::span<const Window> windows, const PositionVectors& positions)
      : reach_(setup.reach),
        windows_(windows),
        positions_(positions),
        means_(memory.means.view()),
        sums_(memory.running_sums.view().data()),
        zeros_(memory.zeros.view().data()),
        row_counts_(windows.size()),
        scales_(windows.size()) {
    std::vector<std::int64_t> rows_before(windows.size() + 1);
    for (std::size_t i = 0; i < windows.size(); ++i) {
      row_counts_[i] = static_cast<float>(std::ssize(windows[i].input_rows));
      rows_before[i + 1] = rows_before[i] + std::ssize(windows[i].input_rows);
    }
    for (std::size_t i = 0; i < windows.size(); ++i) {
      const std::int64_t rows = rows_before[i + windows[i].after + 1] - rows_before[i + 1] +
                                rows_before[i] - rows_before[i - windows[i].before];
      scales_[i] = rows > 0 ? 1 / static_cast<float>(rows) : 0;
    }
  }

  // The positions that a batch of windows can reach.
  [[nodiscard]] Interval Reached(Interval batch) const {
    return {batch.begin - std::min<std::size_t>(batch.begin, reach_),
            std::min<std::size_t>(batch.end + reach_, windows_.size())};
  }
  // The share of a position's vector in a window's mean.
  [[nodiscard]] float Share(std::size_t center, std::size_t position) const {
    return scales_[center] * row_counts_[position];
  }

  // Leaves the mean of the batch's nth window in row n of the means. Without neighbours it is zero.
  HWY_NOINLINE void Gather(Interval batch) const {
    const std::size_t first = Reached(batch).begin;
    const std::size_t last = Reached(batch).end;
    float* const* const vectors = positions_.vectors();
    const Window* const windows = windows_.data();
    const float* const row_counts = row_counts_.data();
    const float* const scales = scales_.data();
    const std::size_t width = means_.stride();
    float* const means = means_.data();
    float* const sums = sums_;
    InStrips<kStripVectors>(width, [&]<std::size_t kVectors>(std::size_t k) HWY_ATTR {
      Vec running[kVectors];
      for (std::size_t v = 0; v < kVectors; ++v) Store(running[v] = Zero(), sums + v * kLanes);
      for (std::size_t at = first; at < last; ++at) {
        const float* const values = vectors[at] + k;
        const Vec rows = All(row_counts[at]);
        float* const sum = sums + (at + 1 - first) * kSumFloats;
        for (std::size_t v = 0; v < kVectors; ++v) {
          running[v] = hn::MulAdd(rows, Load(values + v * kLanes), running[v]);
          Store(running[v], sum + v * kLanes);
        }
      }
      for (std::size_t i = batch.begin; i < batch.end; ++i) {
        const float* const own = sums + (i - first) * kSumFloats;
        const float* const low = own - windows[i].before * kSumFloats;
        const float* const high = own + (windows[i].after + 1) * kSumFloats;
        const Vec scale = All(scales[i]);
        float* const mean = means + (i - batch.begin) * width + k;
        for (std::size_t v = 0; v < kVectors; ++v) {
          const std::size_t at = v * kLanes;
          const Vec before = Load(own + at) - Load(low + at);
          Store(scale * (before + (Load(high + at) - Load(own + kSumFloats + at))), mean + at);
        }
      }
    });
  }

  // Adds what the rows of the means now hold to each of their windows' inputs, at its pace. It also
  // fetches the inputs of the next batch.
  HWY_NOINLINE void Scatter(Interval batch) const {
    const std::size_t first = Reached(batch).begin;
    const std::size_t last = Reached(batch).end;
    float* const* const vectors = positions_.vectors();
    const float* const paces = positions_.paces();
    const Window* const windows = windows_.data();
    const std::size_t last_position = windows_.size() - 1;
    const std::size_t width = means_.stride();
    const float* const changes = means_.data();
    const float* const zeros = zeros_;
    float* const steps = sums_;  // How the sum of the changes differs from the position before's.
    InStrips<kStripVectors>(width, [&]<std::size_t kVectors>(std::size_t k) HWY_ATTR {
      for (std::size_t at = 0; at <= last - first; ++at) {
        for (std::size_t v = 0; v < kVectors; ++v) {
          Store(Zero(), steps + at * kSumFloats + v * kLanes);
        }
      }
      for (std::size_t i = batch.begin; i < batch.end; ++i) {
        float* const low = steps + (i - windows[i].before - first) * kSumFloats;
        float* const high = steps + (i + windows[i].after + 1 - first) * kSumFloats;
        const float* const change = changes + (i - batch.begin) * width + k;
        const float* const coming = vectors[std::min(last + i - batch.begin, last_position)] + k;
        for (std::size_t v = 0; v < kVectors; ++v) {
          const std::size_t at = v * kLanes;
          const Vec value = Load(change + at);
          Store(Load(low + at) + value, low + at);
          Store(Load(high + at) - value, high + at);
          if (at % kFloatsPerLine == 0) PrefetchLine(coming + at);
        }
      }
      Vec running[kVectors];
      for (Vec& sum : running) sum = Zero();
      for (std::size_t i = first; i < last; ++i) {
        const float* const step = steps + (i - first) * kSumFloats;
        const bool center = i >= batch.begin && i < batch.end;
        const float* const own = center ? changes + (i - batch.begin) * width + k : zeros;
        const Vec pace = All(paces[i]);
        float* const values = vectors[i] + k;
        for (std::size_t v = 0; v < kVectors; ++v) {
          const std::size_t at = v * kLanes;
          running[v] += Load(step + at);
          Store(hn::MulAdd(pace, running[v] - Load(own + at), Load(values + at)), values + at);
        }
      }
    });
  }

 private:
  static constexpr std::size_t kSumFloats = WindowTrainer::Memory::kRunningSumColumns;
  static constexpr std::size_t kStripVectors = std::min<std::size_t>(8, kSumFloats / kLanes);

  const std::size_t reach_;
  const std::span<const Window> windows_;
  const PositionVectors& positions_;
  const MatrixView means_;
  float* const sums_;
  const float* const zeros_;
  std::vector<float> row_counts_;  // By position.
  std::vector<float> scales_;      // By window.
};

}  // namespace wordshard::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
