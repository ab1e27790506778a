#include "wordshard/comm/communicator.h"

#include <mpi.h>

#include <algorithm>
#include <exception>
#include <stdexcept>
#include <thread>
#include <type_traits>

#include "wordshard/base/units.h"
#include "wordshard/comm/session.h"

namespace wordshard {
namespace {

constexpr std::size_t kLargestPiece = std::size_t{1} << 30;  // Bytes. MPI's counts are ints.
constexpr int kExchangeTag = 32767;                          // The highest that MPI guarantees.

Traffic traffic;

template <class T, class Start>
void ForEachPiece(std::span<T> values, const Start& start) {
  constexpr std::size_t kStep = kLargestPiece / sizeof(T);
  for (std::size_t first = 0; first < values.size(); first += kStep) {
    start(values.data() + first, static_cast<int>(std::min(kStep, values.size() - first)));
  }
}

template <class Number>
MPI_Datatype TypeOf() {
  if (std::is_same_v<Number, int>) return MPI_INT;
  return std::is_same_v<Number, double> ? MPI_DOUBLE : MPI_UINT64_T;
}

MPI_Op OperationOf(Reduction reduction) {
  if (reduction == Reduction::kSum) return MPI_SUM;
  return reduction == Reduction::kMin ? MPI_MIN : MPI_MAX;
}

void RequirePeers(int ranks) {
  if (ranks == 1) throw std::logic_error("a lone rank has nobody to pass messages to");
}

}  // namespace

struct Communicator::Handle {
  explicit Handle(MPI_Comm owned) : comm(owned) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    // Freeing is collective. A rank that is failing alone would wait for the others for ever.
    if (comm != MPI_COMM_WORLD && std::uncaught_exceptions() == 0) MPI_Comm_free(&comm);
  }

  MPI_Comm comm;
};

Traffic TrafficSoFar() { return traffic; }

void CountWaiting(double seconds) { traffic.seconds_waiting += seconds; }

struct Pending::Requests {
  MPI_Request* Next() { return &open.emplace_back(); }
  std::vector<MPI_Request> open;
};

Pending::Pending() : requests_(std::make_unique<Requests>()) {}
Pending::Pending(Pending&&) noexcept = default;
Pending& Pending::operator=(Pending&&) noexcept = default;
Pending::~Pending() = default;

void Pending::Add(Pending more) {
  std::ranges::copy(more.requests_->open, std::back_inserter(requests_->open));
}

bool Pending::Poll() {
  std::vector<MPI_Request>& open = requests_->open;
  if (open.empty()) return true;
  int done = 0;
  MPI_Testall(static_cast<int>(open.size()), open.data(), &done, MPI_STATUSES_IGNORE);
  if (done != 0) open.clear();
  return done != 0;
}

void Pending::Wait() {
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

Communicator::Communicator(std::shared_ptr<const Handle> handle) : handle_(std::move(handle)) {
  MPI_Comm_rank(handle_->comm, &rank_);
  MPI_Comm_size(handle_->comm, &size_);
}

Communicator Communicator::World() {
  if (!MpiSession::started()) return {};
  return Communicator(std::make_shared<Handle>(MPI_COMM_WORLD));
}

Communicator Communicator::Split(int group) const {
  if (size_ == 1) return *this;
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(handle_->comm, group, rank_, &part);
  return Communicator(std::make_shared<Handle>(part));
}

Communicator Communicator::SplitByNode() const {
  if (size_ == 1) return *this;
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(handle_->comm, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node);
  return Communicator(std::make_shared<Handle>(node));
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
  if (size_ == 1) return;
  Pending pending;
  MPI_Ibarrier(handle_->comm, pending.requests_->Next());
  pending.Wait();
}

template <class Number>
Pending Communicator::StartAllreduce(std::span<Number> values, Reduction reduction) const {
  Pending pending;
  if (size_ == 1) return pending;
  ForEachPiece(values, [&](Number* piece, int count) {
    MPI_Iallreduce(MPI_IN_PLACE, piece, count, TypeOf<Number>(), OperationOf(reduction),
                   handle_->comm, pending.requests_->Next());
  });
  return pending;
}

template Pending Communicator::StartAllreduce(std::span<int>, Reduction) const;
template Pending Communicator::StartAllreduce(std::span<std::uint64_t>, Reduction) const;
template Pending Communicator::StartAllreduce(std::span<double>, Reduction) const;

void Communicator::Broadcast(std::span<std::byte> bytes, int root) const {
  if (size_ == 1) return;
  Pending pending;
  ForEachPiece(bytes, [&](std::byte* piece, int count) {
    MPI_Ibcast(piece, count, MPI_BYTE, root, handle_->comm, pending.requests_->Next());
  });
  pending.Wait();
}

void Communicator::Broadcast(std::string& bytes, int root) const {
  std::uint64_t length = bytes.size();
  Broadcast(std::as_writable_bytes(std::span(&length, 1)), root);
  bytes.resize(length);
  Broadcast(std::as_writable_bytes(std::span(bytes)), root);
}

void Communicator::Allgather(std::span<const std::byte> mine, std::span<std::byte> all) const {
  if (size_ == 1) {
    std::ranges::copy(mine, all.begin());
    return;
  }
  const auto count = static_cast<int>(mine.size());
  Pending pending;
  MPI_Iallgather(mine.data(), count, MPI_BYTE, all.data(), count, MPI_BYTE, handle_->comm,
                 pending.requests_->Next());
  pending.Wait();
}

std::vector<std::string> Communicator::Exchange(std::vector<std::string> outgoing) const {
  if (size_ == 1) return outgoing;
  std::vector<std::uint64_t> lengths(size_);
  std::ranges::transform(outgoing, lengths.begin(), &std::string::size);
  Pending pending;
  MPI_Ialltoall(MPI_IN_PLACE, 1, MPI_UINT64_T, lengths.data(), 1, MPI_UINT64_T, handle_->comm,
                pending.requests_->Next());
  pending.Wait();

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
  Pending pending;
  ForEachPiece(bytes, [&](const std::byte* piece, int count) {
    MPI_Isend(piece, count, MPI_BYTE, to, tag, handle_->comm, pending.requests_->Next());
  });
  if (to != rank_) traffic.bytes_sent += bytes.size();
  return pending;
}

Pending Communicator::Receive(std::span<std::byte> bytes, int from, int tag) const {
  RequirePeers(size_);
  Pending pending;
  ForEachPiece(bytes, [&](std::byte* piece, int count) {
    MPI_Irecv(piece, count, MPI_BYTE, from, tag, handle_->comm, pending.requests_->Next());
  });
  return pending;
}

}  // namespace wordshard
