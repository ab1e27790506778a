// A rank's threads. All do one kind of work, and between its pieces they help their leader.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

#include "wordshard/base/parallel.h"

namespace wordshard {

class Crew {
 public:
  using Batch = std::function<void(Interval, int thread)>;

  explicit Crew(int threads) : threads_(threads) {}

  [[nodiscard]] int threads() const { return threads_; }

  // Runs `lead` on the calling thread, which is thread 0. Until that returns, the others call
  // `work` again and again, and sleep until Wake whenever it returns false.
  void Run(const std::function<void()>& lead, const std::function<bool(int thread)>& work);
  void Wake();
  // For the leader: ParallelBatches, on those threads that come free. `body` must not throw.
  void Share(std::size_t count, std::size_t batch, const Batch& body);

 private:
  void Help(int thread);
  void Follow(const std::function<bool(int)>& work, int thread);
  void Dismiss();

  int threads_;
  bool running_ = false;
  std::atomic<bool> dismissed_ = false;
  std::atomic<std::uint32_t> news_ = 0;

  const Batch* body_ = nullptr;
  std::size_t count_ = 0;
  std::size_t batch_ = 0;
  std::atomic<int> unclaimed_ = 0;  // Batches. It may fall below zero.
  std::atomic<int> unfinished_ = 0;
};

}  // namespace wordshard
