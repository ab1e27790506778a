// Finds by timing which CPUs share a cache. A virtual machine may show one where its host has more.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace wordshard {

// Beyond this, timing the pairs would delay a small job.
inline constexpr std::size_t kMostTimedCpus = 16;

// The nanoseconds that a cache line takes from one CPU to the other, at best. Nothing if they are
// too busy to tell, or not ours to use. The caller's thread stays where it may be.
[[nodiscard]] std::optional<double> LineLatency(int cpu, int other);

// For each CPU up to the last of `cpus`, the number of its group, counted from 0. CPUs are in one
// group unless they are known to be far apart.
[[nodiscard]] std::vector<int> GroupByLatency(
    std::span<const int> cpus,
    const std::function<std::optional<double>(int, int)>& latency = LineLatency);

}  // namespace wordshard
