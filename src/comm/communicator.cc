#include "wordshard/comm/communicator.h"

#include <algorithm>
#include <exception>
#include <stdexcept>
#include <thread>

#include "comm/transport.h"
#include "wordshard/base/units.h"

namespace wordshard {
namespace {

constexpr int kExchangeTag = 32767;  // The highest that MPI guarantees.

Traffic traffic;

void RequirePeers(int ranks) {
  if (ranks == 1) throw std::logic_error("a lone rank has nobody to pass messages to");
}

}  // namespace

Traffic TrafficSoFar() { return traffic; }

void CountWaiting(double seconds) { traffic.seconds_waiting += seconds; }

Pending::Pending() = default;
Pending::Pending(std::unique_ptr<Requests> requests) : requests_(std::move(requests)) {}
Pending::Pending(Pending&&) noexcept = default;
Pending& Pending::operator=(Pending&&) noexcept = default;
Pending::~Pending() = default;

void Pending::Add(Pending more) {
  if (!requests_) std::swap(requests_, more.requests_);
  if (more.requests_) requests_->Add(*more.requests_);
}

bool Pending::Poll() {
  if (requests_ && requests_->Done()) requests_.reset();
  return !requests_;
}

void Pending::Wait() {
  if (!requests_) return;  // So jobs of one rank, side by side on threads, share no total.
  constexpr double kSpinSeconds = 0.02;
  constexpr int kPollsPerNap = 16;  // A large transfer advances by a little at each poll.
  const Stopwatch waited;
  for (int polls = 1; !Poll(); ++polls) {
    if (polls % kPollsPerNap == 0 && waited.seconds() > kSpinSeconds) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }
  CountWaiting(waited.seconds());
}

Communicator::Communicator(std::shared_ptr<const Transport> transport)
    : transport_(std::move(transport)), rank_(transport_->rank()), size_(transport_->size()) {}

Communicator Communicator::Split(int group) const {
  return size_ == 1 ? *this : Communicator(transport_->Split(group));
}

Communicator Communicator::SplitByNode() const {
  return size_ == 1 ? *this : Communicator(transport_->SplitByNode());
}

void Communicator::Together(const std::function<void()>& local) const {
  std::string message;
  int failed = size_;
  try {
    local();
  } catch (const std::exception& error) {
    message = Explain(error);
    failed = rank_;
  }
  const bool failed_here = failed == rank_;
  Pending agreement = StartAllreduce(std::span(&failed, 1), Reduction::kMin);
  // The others may have hours of `local` left, so a failed rank soon gives up and aborts alone.
  constexpr double kPatienceSeconds = 3;
  for (const Stopwatch waited; failed_here && !agreement.Poll();) {
    if (waited.seconds() > kPatienceSeconds) throw Error("{}", message);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  agreement.Wait();
  if (failed == size_) return;
  Broadcast(message, failed);
  throw AgreedError("{}", message);
}

void Communicator::Barrier() const {
  if (size_ > 1) transport_->Barrier().Wait();
}

template <class Number>
Pending Communicator::StartAllreduce(std::span<Number> values, Reduction reduction) const {
  return size_ == 1 ? Pending() : transport_->Allreduce(values, reduction);
}

template Pending Communicator::StartAllreduce(std::span<int>, Reduction) const;
template Pending Communicator::StartAllreduce(std::span<std::uint64_t>, Reduction) const;
template Pending Communicator::StartAllreduce(std::span<double>, Reduction) const;

void Communicator::Broadcast(std::span<std::byte> bytes, int root) const {
  if (size_ > 1) transport_->Broadcast(bytes, root).Wait();
}

void Communicator::Broadcast(std::string& bytes, int root) const {
  std::uint64_t length = bytes.size();
  Broadcast(std::as_writable_bytes(std::span(&length, 1)), root);
  bytes.resize(length);
  Broadcast(std::as_writable_bytes(std::span(bytes)), root);
}

std::vector<std::string> Communicator::Exchange(std::vector<std::string> outgoing) const {
  if (size_ == 1) return outgoing;
  std::vector<std::uint64_t> lengths(size_);
  std::ranges::transform(outgoing, lengths.begin(), &std::string::size);
  transport_->Alltoall(lengths).Wait();

  Pending pending;
  std::vector<std::string> incoming(size_);
  incoming[rank_] = std::move(outgoing[rank_]);
  for (int step = 1; step < size_; ++step) {
    const int peer = (rank_ + step) % size_;
    incoming[peer].resize(lengths[peer]);
    pending.Add(Receive(std::as_writable_bytes(std::span(incoming[peer])), peer, kExchangeTag));
    pending.Add(Send(std::as_bytes(std::span(outgoing[peer])), peer, kExchangeTag));
  }
  pending.Wait();
  return incoming;
}

Pending Communicator::Send(std::span<const std::byte> bytes, int to, int tag) const {
  RequirePeers(size_);
  if (to != rank_) traffic.bytes_sent += bytes.size();
  return transport_->Send(bytes, to, tag);
}

Pending Communicator::Receive(std::span<std::byte> bytes, int from, int tag) const {
  RequirePeers(size_);
  return transport_->Receive(bytes, from, tag);
}

}  // namespace wordshard
