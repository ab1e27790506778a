#include "wordshard/job/hidden_caches.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <semaphore>
#include <thread>

#include "wordshard/base/machine.h"

namespace wordshard {
namespace {

using Clock = std::chrono::steady_clock;

// On AMD's EPYC a line takes 40 to 60 ns within an L3 cache, and 160 to 240 between two.
constexpr double kFarNanoseconds = 130;
// Beyond this a thread was waiting for its CPU, not for the line.
constexpr double kBusyNanoseconds = 1000;
constexpr auto kLongestTiming = std::chrono::milliseconds(25);
constexpr int kBursts = 16;
constexpr int kPassesOfABurst = 64;

// Two threads count in turns.
class Rally {
 public:
  // Returns the best burst's nanoseconds for a pass.
  double Play(int cpu, int side) {
    double best = kBusyNanoseconds;
    if (!SetThreadCpus({cpu})) return best;
    // Asleep, so that the other is not kept from moving.
    arrived_[side].release();
    if (!arrived_[1 - side].try_acquire_until(deadline_)) return best;
    for (int turn = side; turn < kBursts * kPassesOfABurst;) {
      const Clock::time_point start = Clock::now();
      for (const int end = turn + kPassesOfABurst; turn < end; turn += 2) {
        if (!Await(turn)) return best;
        count_.store(turn + 1, std::memory_order_relaxed);
      }
      const std::chrono::duration<double, std::nano> taken = Clock::now() - start;
      best = std::min(best, taken.count() / kPassesOfABurst);
    }
    return best;
  }

 private:
  [[nodiscard]] bool Await(int turn) const {
    for (int looks = 1; count_.load(std::memory_order_relaxed) != turn; ++looks) {
      if (looks % 4096 == 0 && Clock::now() > deadline_) return false;
    }
    return true;
  }

  const Clock::time_point deadline_ = Clock::now() + kLongestTiming;
  std::binary_semaphore arrived_[2] = {std::binary_semaphore(0), std::binary_semaphore(0)};
  std::atomic<int> count_ = 0;
};

}  // namespace

std::optional<double> LineLatency(int cpu, int other) {
  Rally rally;
  double latency = 0;
  {
    const std::jthread partner([&] { rally.Play(other, 1); });
    const std::jthread timer([&] { latency = rally.Play(cpu, 0); });
  }
  return latency < kBusyNanoseconds ? std::optional(latency) : std::nullopt;
}

std::vector<int> GroupByLatency(std::span<const int> cpus,
                                const std::function<std::optional<double>(int, int)>& latency) {
  std::vector<int> groups(std::ranges::max(cpus) + 1);
  if (cpus.size() > kMostTimedCpus) return groups;
  std::vector<int> founders;
  for (const int cpu : cpus) {
    const auto near = std::ranges::find_if(
        founders, [&](int founder) { return latency(founder, cpu).value_or(0) < kFarNanoseconds; });
    groups[cpu] = static_cast<int>(near - founders.begin());
    if (near == founders.end()) founders.push_back(cpu);
  }
  return groups;
}

}  // namespace wordshard
