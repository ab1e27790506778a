// The time and memory that this process uses over a stretch of work.
#pragma once

#include <atomic>
#include <cstdint>
#include <ctime>
#include <thread>

#include "wordshard/base/units.h"

namespace wordshard {

// The most memory that this process has held since its program started.
[[nodiscard]] std::uint64_t PeakResidentBytes();

// Measures from its construction. Memory is sampled, as the kernel's own peak covers the whole life
// of the process.
class UsageMeter {
 public:
  UsageMeter();

  [[nodiscard]] double seconds() const { return clock_.seconds(); }
  [[nodiscard]] double cpu_seconds() const;
  [[nodiscard]] std::uint64_t peak_bytes() const { return peak_bytes_; }

 private:
  Stopwatch clock_;
  std::clock_t cpu_start_ = std::clock();
  std::atomic<std::uint64_t> peak_bytes_;
  std::jthread sampler_;
};

}  // namespace wordshard
