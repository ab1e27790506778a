#include "loading/batch_queue.h"

namespace wordshard {

void BatchQueue::AddGiver() {
  const std::lock_guard lock(mutex_);
  ++givers_;
}

void BatchQueue::BecomeTaker() {
  const std::lock_guard lock(mutex_);
  ++takers_;
  if (--givers_ == 0) changed_.notify_all();
}

bool BatchQueue::hungry() const {
  const std::lock_guard lock(mutex_);
  return batches_.size() < 2 * takers_;
}

void BatchQueue::Push(Batch batch) {
  {
    const std::lock_guard lock(mutex_);
    batches_.push_back(std::move(batch));
  }
  changed_.notify_one();
}

std::optional<Batch> BatchQueue::Pop(std::chrono::microseconds patience) {
  std::unique_lock lock(mutex_);
  const auto settled = [&] { return !batches_.empty() || givers_ == 0; };
  if (patience.count() > 0) changed_.wait_for(lock, patience, settled);
  if (batches_.empty()) return std::nullopt;
  Batch batch = std::move(batches_.front());
  batches_.pop_front();
  return batch;
}

bool BatchQueue::ended() const {
  const std::lock_guard lock(mutex_);
  return batches_.empty() && givers_ == 0;
}

}  // namespace wordshard
