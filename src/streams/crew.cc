#include "wordshard/streams/crew.h"

#include <algorithm>

namespace wordshard {

void Crew::Run(const std::function<void()>& lead, const std::function<bool(int)>& work) {
  dismissed_ = false;
  // A follower keeps its index until it is dismissed, so one is left for the leader.
  ParallelFor(threads_, threads_, [&](std::size_t /*index*/, int thread) {
    if (dismissed_) return;
    try {
      if (thread != 0) return Follow(work, thread);
      running_ = true;
      lead();
    } catch (...) {
      if (thread == 0) running_ = false;
      Dismiss();
      throw;
    }
    running_ = false;
    Dismiss();
  });
}

void Crew::Follow(const std::function<bool(int)>& work, int thread) {
  for (std::uint32_t seen = news_; !dismissed_; seen = news_) {
    Help(thread);
    if (!work(thread)) news_.wait(seen);
  }
}

void Crew::Dismiss() {
  dismissed_ = true;
  Wake();
}

void Crew::Wake() {
  ++news_;
  news_.notify_all();
}

void Crew::Help(int thread) {
  while (unclaimed_ > 0) {
    const int claimed = --unclaimed_;
    if (claimed < 0) return;
    const std::size_t first = claimed * batch_;
    (*body_)({first, std::min(count_, first + batch_)}, thread);
    if (--unfinished_ == 0) unfinished_.notify_one();
  }
}

void Crew::Share(std::size_t count, std::size_t batch, const Batch& body) {
  if (!running_) return ParallelBatches(threads_, count, batch, body);
  const auto batches = static_cast<int>(DivideRoundingUp(count, batch));
  body_ = &body;
  count_ = count;
  batch_ = batch;
  unfinished_ = batches;
  unclaimed_ = batches;
  if (batches > 1) Wake();
  Help(0);
  for (int left = unfinished_; left > 0; left = unfinished_) unfinished_.wait(left);
}

}  // namespace wordshard
