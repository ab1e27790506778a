// The groups of CPUs that pass a cache line quickly: those of one L3 cache and one NUMA node.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace wordshard {

// For each CPU up to the last of `cpus`, a number that only those of its domain have. It is
// positive for `cpus`, and 0 for the others.
[[nodiscard]] std::vector<int> CacheLabels(std::span<const int> cpus,
                                           const std::string& folder = "/sys/devices/system/cpu");

// The domains of the threads that share a model. No thread is pinned: each asks where it is.
class CacheDomains {
 public:
  // A `forced` number above 0 deals the threads into so many domains, whatever the labels say.
  CacheDomains(int threads, int forced, std::span<const int> labels);

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] int threads() const { return threads_; }
  // The domain of a thread, while it is on that CPU.
  [[nodiscard]] int Of(int thread, int cpu) const;

 private:
  int threads_;
  int count_ = 1;
  std::vector<int> by_cpu_;  // Empty where threads are dealt.
};

}  // namespace wordshard
