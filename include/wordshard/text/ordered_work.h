// Work that other threads do ahead of one reader, which takes the results in order.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace wordshard {

// Threads that start when there is work for them, and sleep while there is none. For one owner.
class WorkerPool {
 public:
  explicit WorkerPool(int threads) : threads_(threads) {}
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();

  [[nodiscard]] int threads() const { return threads_; }
  // The task is told its thread's number, and must not throw.
  void Start(std::function<void(int)> task);

 private:
  void Serve(int thread);

  int threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void(int)>> tasks_;
  std::size_t idle_ = 0;
  bool closing_ = false;
  std::vector<std::thread> workers_;
};

template <class Result>
class OrderedWork {
 public:
  explicit OrderedWork(WorkerPool& pool) : pool_(pool) {}
  OrderedWork(const OrderedWork&) = delete;
  OrderedWork& operator=(const OrderedWork&) = delete;
  // So a task may use whatever outlives this.
  ~OrderedWork() {
    for (const std::future<Result>& result : results_) result.wait();
  }

  void Add(std::function<Result(int thread)> task) {
    const auto packaged = std::make_shared<std::packaged_task<Result(int)>>(std::move(task));
    std::future<Result> result = packaged->get_future();
    pool_.Start([packaged](int thread) { (*packaged)(thread); });
    results_.push_back(std::move(result));
  }
  [[nodiscard]] bool empty() const { return results_.empty(); }
  // Enough to keep the threads busy while the oldest task is slow.
  [[nodiscard]] bool full() const { return std::ssize(results_) >= 2 * pool_.threads(); }
  // Waits for the oldest task, and throws what it threw.
  Result Next() {
    std::future<Result> oldest = std::move(results_.front());
    results_.pop_front();
    return oldest.get();
  }

 private:
  WorkerPool& pool_;
  std::deque<std::future<Result>> results_;
};

}  // namespace wordshard
