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
  HWY_NOINLINE void Scatter(Interval batch) {
    const std::size_t first = Reached(batch).begin;
    const std::size_t last = Reached(batch).end;
    float* const* const vectors = positions_.vectors();
    const float* const paces = positions_.paces();
    const std::size_t last_position = windows_.size() - 1;
    const std::size_t width = means_.stride();
    const float* const changes = means_.data();
    const float* const zeros = zeros_;
    ListEdges(batch);
    const int* const first_edges = first_edges_.data();
    const Edge* const edges = edges_.data();
    InStrips<kWidestStrip>(width, [&]<std::size_t kVectors>(std::size_t k) HWY_ATTR {
      Vec running[kVectors];
      for (Vec& sum : running) sum = Zero();
      for (std::size_t i = first; i < last; ++i) {
        for (int e = first_edges[i - first]; e != kNoEdge; e = edges[e].next) {
          const float* const change = edges[e].change + k;
          const Vec sign = All(edges[e].sign);
          for (std::size_t v = 0; v < kVectors; ++v) {
            running[v] = hn::MulAdd(sign, Load(change + v * kLanes), running[v]);
          }
        }
        const bool center = i >= batch.begin && i < batch.end;
        const float* const own = center ? changes + (i - batch.begin) * width + k : zeros;
        const float* const coming = vectors[std::min(i + batch.size(), last_position)] + k;
        const Vec pace = All(paces[i]);
        float* const values = vectors[i] + k;
        for (std::size_t v = 0; v < kVectors; ++v) {
          const std::size_t at = v * kLanes;
          Store(hn::MulAdd(pace, running[v] - Load(own + at), Load(values + at)), values + at);
          if (at % kFloatsPerLine == 0) PrefetchLine(coming + at);
        }
      }
    });
  }

 private:
  // Where a window's change joins the running sum, or leaves it. A position's edges form a list.
  struct Edge {
    const float* change;
    float sign;
    int next;
  };
  static constexpr int kNoEdge = -1;

  void ListEdges(Interval batch) {
    const Interval reached = Reached(batch);
    first_edges_.assign(reached.size() + 1, kNoEdge);
    edges_.resize(2 * batch.size());
    int count = 0;
    for (std::size_t i = batch.begin; i < batch.end; ++i) {
      const auto add = [&](std::size_t position, float sign) {
        int& head = first_edges_[position - reached.begin];
        edges_[count] = {means_.row(i - batch.begin).data(), sign, head};
        head = count++;
      };
      add(i - windows_[i].before, 1);
      add(i + windows_[i].after + 1, -1);
    }
  }

  static constexpr std::size_t kWidestStrip = 8;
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
  std::vector<Edge> edges_;
  std::vector<int> first_edges_;  // By position within the batch's reach.
};

}  // namespace wordshard::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
