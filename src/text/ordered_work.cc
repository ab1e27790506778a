#include "wordshard/text/ordered_work.h"

namespace wordshard {

WorkerPool::~WorkerPool() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void WorkerPool::Start(std::function<void(int)> task) {
  {
    const std::lock_guard lock(mutex_);
    if (tasks_.size() >= idle_ && std::ssize(workers_) < threads_) {
      workers_.emplace_back(&WorkerPool::Serve, this, static_cast<int>(workers_.size()));
    }
    tasks_.push_back(std::move(task));
  }
  changed_.notify_one();
}

void WorkerPool::Serve(int thread) {
  for (;;) {
    std::unique_lock lock(mutex_);
    ++idle_;
    changed_.wait(lock, [&] { return closing_ || !tasks_.empty(); });
    --idle_;
    if (tasks_.empty()) return;
    const std::function<void(int)> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task(thread);
  }
}

}  // namespace wordshard
