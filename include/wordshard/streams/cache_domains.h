// The groups of CPUs that pass a cache line quickly: those of one L3 cache and one NUMA node.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "wordshard/comm/communicator.h"

namespace wordshard {

// For each CPU up to the last of `cpus`, a number that only those of its domain have. It is
// positive for `cpus`, and 0 for the others.
[[nodiscard]] std::vector<int> CacheLabels(std::span<const int> cpus,
                                           const std::string& folder = "/sys/devices/system/cpu");

// The domains of the threads that share a model. No thread is pinned: each asks where it is.
class CacheDomains {
 public:
  // Collective over `sharers`. A `forced` number above 0 deals the threads into so many domains,
  // whatever the labels say.
  CacheDomains(const Communicator& sharers, int threads, int forced, std::vector<int> labels);

  [[nodiscard]] int count() const { return count_; }
  // The most that this rank's threads are in at once.
  [[nodiscard]] int count_here() const { return count_here_; }
  // The threads of all the sharers are numbered together.
  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] int first_thread() const { return first_thread_; }
  // The domain of this rank's thread, while it is on that CPU.
  [[nodiscard]] int Of(int thread, int cpu) const;

 private:
  int threads_ = 0;
  int first_thread_ = 0;
  int count_ = 1;
  int count_here_ = 1;
  std::vector<int> by_cpu_;  // Empty where threads are dealt.
};

}  // namespace wordshard
