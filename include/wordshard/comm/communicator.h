// The MPI calls that we use, over spans of any length. Only the main thread may call them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "wordshard/base/error.h"

namespace wordshard {

// A failure that every rank is throwing with the same message, so the job can end in good order.
// Any other exception makes its rank abort the job.
class AgreedError : public Error {
 public:
  using Error::Error;
};

// This process's totals since it started.
struct Traffic {
  std::uint64_t bytes_sent = 0;
  double seconds_waiting = 0;
};
[[nodiscard]] Traffic TrafficSoFar();
// For time spent idle in a loop over Pending::Poll. Pending::Wait counts its own.
void CountWaiting(double seconds);

// Transfers under way. Their buffers must stay put until Poll returns true or Wait returns.
class Pending {
 public:
  class Requests;

  Pending();
  explicit Pending(std::unique_ptr<Requests> requests);
  Pending(Pending&&) noexcept;
  Pending& operator=(Pending&&) noexcept;
  ~Pending();

  void Add(Pending more);
  // MPI moves data only inside its calls, so poll while working. True once all is done.
  bool Poll();
  // Sleeps between polls when the wait is long, leaving the core to ranks that have work.
  void Wait();

 private:
  std::unique_ptr<Requests> requests_;  // Null once all is done.
};

enum class Reduction { kSum, kMin, kMax };

// A group of ranks. Every call that moves data is collective, except Send and Receive.
// A group of one makes no MPI call.
class Communicator {
 public:
  class Transport;

  // This process alone.
  Communicator() = default;
  // Every rank of the MpiSession, or this process alone where that started no MPI.
  [[nodiscard]] static Communicator World();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  // Rank 0 plans and reports. The last rank writes.
  [[nodiscard]] int last() const { return size_ - 1; }
  [[nodiscard]] bool is_coordinator() const { return rank_ == 0; }
  [[nodiscard]] bool is_last() const { return rank_ == last(); }

  // The ranks that give the same `group`, in their order here.
  [[nodiscard]] Communicator Split(int group) const;
  // The ranks that can share memory with this one.
  [[nodiscard]] Communicator SplitByNode() const;

  // Runs `local`, which must not communicate. If it throws on any rank, every rank throws an
  // AgreedError with the message of the lowest such rank.
  void Together(const std::function<void()>& local) const;
  // Whether all its ranks are throwing this. If not, they cannot be brought back in step.
  [[nodiscard]] bool AllKnow(const std::exception& error) const {
    return size_ == 1 || dynamic_cast<const AgreedError*>(&error) != nullptr;
  }
  void Barrier() const;

  // In place; for int, std::uint64_t and double.
  template <class Number>
  [[nodiscard]] Pending StartAllreduce(std::span<Number> values, Reduction reduction) const;
  template <class Number>
  [[nodiscard]] Number Allreduce(Number value, Reduction reduction) const {
    StartAllreduce(std::span(&value, 1), reduction).Wait();
    return value;
  }

  void Broadcast(std::span<std::byte> bytes, int root) const;
  // Resizes `bytes` on the other ranks.
  void Broadcast(std::string& bytes, int root) const;

  // Sends outgoing[r] to rank r, and returns what each rank sent here.
  [[nodiscard]] std::vector<std::string> Exchange(std::vector<std::string> outgoing) const;

  // Between two ranks, which give the same length. Messages with one source and tag arrive in
  // order.
  [[nodiscard]] Pending Send(std::span<const std::byte> bytes, int to, int tag = 0) const;
  [[nodiscard]] Pending Receive(std::span<std::byte> bytes, int from, int tag = 0) const;

 private:
  explicit Communicator(std::shared_ptr<const Transport> transport);

  std::shared_ptr<const Transport> transport_;  // Unused in a group of one.
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace wordshard
