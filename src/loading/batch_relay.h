// Carries batches of text from a rank that reads to the ranks that help it.
#pragma once

#include <deque>
#include <span>

#include "loading/batch_queue.h"
#include "wordshard/comm/communicator.h"

namespace wordshard {

// A helper asks, and is answered with a batch or with the end. For the main thread only.
class BatchRelay {
 public:
  // `helps` is a ShardPlan's.
  BatchRelay(const Communicator& world, std::span<const int> helps);

  [[nodiscard]] std::size_t helpers() const { return helpers_.size(); }
  // Answers the helpers that have asked, while the queue has batches.
  void Deal(BatchQueue& queue);
  // Tells them that no more will come, and waits for nobody.
  void Dismiss();

  // The next batch of the rank that this one helps, if any. Calls `idle` while it waits.
  [[nodiscard]] std::optional<Batch> Fetch(const std::function<void()>& idle);

  // Once all ranks have stopped, even by failing: leaves no message under way.
  void Drain();

 private:
  struct Helper {
    int rank = 0;
    std::byte question{};
    Pending asked;
    std::uint64_t length = 0;
    std::string answer;
    Pending answered;
  };
  void Listen(Helper& helper);

  const Communicator& world_;
  std::deque<Helper> helpers_;
  std::size_t next_helper_ = 0;
  Pending dismissals_;

  std::optional<int> helped_;  // Until it says that no more will come.
  std::optional<Pending> asking_;
  std::uint64_t length_ = 0;
};

}  // namespace wordshard
