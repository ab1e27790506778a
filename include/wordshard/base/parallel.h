// Loops over threads, and even splits of work.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace wordshard {

// Calls body(index, thread) for each index below `count`, handing indices out in order as threads
// come free. Thread 0 is the caller's. The exception of the lowest failing index is rethrown.
void ParallelFor(int threads, std::size_t count, const std::function<void(std::size_t, int)>& body);

// From now on, this thread and ParallelFor's run on any of these CPUs, wherever OpenMP would bind
// them. Call it while no other thread is at work.
void MoveThreadsTo(const std::vector<int>& cpus);

struct Interval {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  [[nodiscard]] std::uint64_t size() const { return end - begin; }
};

// Part `part` of [0, total) cut into `parts` runs whose sizes differ by one at most.
[[nodiscard]] Interval EvenShare(std::uint64_t total, std::uint64_t part, std::uint64_t parts);
// What two intervals have in common; empty if nothing.
[[nodiscard]] Interval Overlap(Interval a, Interval b);

// ParallelFor over batches of [0, count), for bodies too small to hand out one at a time.
void ParallelBatches(int threads, std::size_t count, std::size_t batch,
                     const std::function<void(Interval, int)>& body);

[[nodiscard]] constexpr std::uint64_t DivideRoundingUp(std::uint64_t a, std::uint64_t b) {
  return (a + b - 1) / b;
}

}  // namespace wordshard
