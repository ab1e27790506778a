// Text on its way from the threads that read it to those that have none of their own.
#pragma once

#include <chrono>
#include <compare>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>

namespace wordshard {

// A shard's text is cut into parts, each of which one thread tokenises.
struct PartId {
  std::uint64_t shard = 0;
  std::uint64_t number = 0;

  auto operator<=>(const PartId&) const = default;
};

struct Batch {
  PartId part;
  bool ready_tokens = false;
  std::string bytes;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& part.shard& part.number& ready_tokens& bytes;
  }
};

// It ends when it is empty and every giver has left.
class BatchQueue {
 public:
  // Thread 0 is a giver from the start.
  explicit BatchQueue(std::size_t takers_elsewhere) : takers_(takers_elsewhere) {}

  void AddGiver();
  // The giver takes batches from now on.
  void BecomeTaker();

  // Whether a batch would soon find a taker. This is what bounds the queue.
  [[nodiscard]] bool hungry() const;
  void Push(Batch batch);
  // Nothing if none comes in time, or the queue has ended.
  [[nodiscard]] std::optional<Batch> Pop(std::chrono::microseconds patience);
  [[nodiscard]] bool ended() const;

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Batch> batches_;
  std::size_t givers_ = 1;
  std::size_t takers_;
};

}  // namespace wordshard
