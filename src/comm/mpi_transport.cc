// The MPI calls behind a Communicator of several ranks.
#include <mpi.h>

#include <algorithm>
#include <exception>

#include "comm/transport.h"
#include "wordshard/comm/session.h"

namespace wordshard {
namespace {

constexpr std::size_t kLargestPiece = std::size_t{1} << 30;  // Bytes. MPI's counts are ints.

class MpiRequests : public Pending::Requests {
 public:
  MPI_Request* Next() { return &open_.emplace_back(); }

  void Add(const Requests& more) override {
    std::ranges::copy(static_cast<const MpiRequests&>(more).open_, std::back_inserter(open_));
  }

  bool Done() override {
    int done = 0;
    MPI_Testall(static_cast<int>(open_.size()), open_.data(), &done, MPI_STATUSES_IGNORE);
    return done != 0;
  }

 private:
  std::vector<MPI_Request> open_;
};

template <class Start>
Pending Started(const Start& start) {
  auto requests = std::make_unique<MpiRequests>();
  start(requests->Next());
  return Pending(std::move(requests));
}

template <class T, class Start>
Pending StartedInPieces(std::span<T> values, const Start& start) {
  constexpr std::size_t kStep = kLargestPiece / sizeof(T);
  auto requests = std::make_unique<MpiRequests>();
  for (std::size_t first = 0; first < values.size(); first += kStep) {
    start(values.data() + first, static_cast<int>(std::min(kStep, values.size() - first)),
          requests->Next());
  }
  return Pending(std::move(requests));
}

MPI_Op OperationOf(Reduction reduction) {
  if (reduction == Reduction::kSum) return MPI_SUM;
  return reduction == Reduction::kMin ? MPI_MIN : MPI_MAX;
}

class MpiTransport : public Communicator::Transport {
 public:
  explicit MpiTransport(MPI_Comm owned) : comm_(owned) {
    MPI_Comm_rank(comm_, &rank_);
    MPI_Comm_size(comm_, &size_);
  }
  MpiTransport(const MpiTransport&) = delete;
  MpiTransport& operator=(const MpiTransport&) = delete;
  ~MpiTransport() override {
    // Freeing is collective. A rank that is failing alone would wait for the others for ever.
    if (comm_ != MPI_COMM_WORLD && std::uncaught_exceptions() == 0) MPI_Comm_free(&comm_);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  std::shared_ptr<const Transport> Split(int group) const override {
    MPI_Comm part = MPI_COMM_NULL;
    MPI_Comm_split(comm_, group, rank_, &part);
    return std::make_shared<MpiTransport>(part);
  }

  std::shared_ptr<const Transport> SplitByNode() const override {
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node);
    return std::make_shared<MpiTransport>(node);
  }

  Pending Barrier() const override {
    return Started([&](MPI_Request* request) { MPI_Ibarrier(comm_, request); });
  }

  Pending Allreduce(std::span<int> values, Reduction reduction) const override {
    return AllreduceAs(MPI_INT, values, reduction);
  }
  Pending Allreduce(std::span<std::uint64_t> values, Reduction reduction) const override {
    return AllreduceAs(MPI_UINT64_T, values, reduction);
  }
  Pending Allreduce(std::span<double> values, Reduction reduction) const override {
    return AllreduceAs(MPI_DOUBLE, values, reduction);
  }

  Pending Broadcast(std::span<std::byte> bytes, int root) const override {
    return StartedInPieces(bytes, [&](std::byte* piece, int count, MPI_Request* request) {
      MPI_Ibcast(piece, count, MPI_BYTE, root, comm_, request);
    });
  }

  Pending Alltoall(std::span<std::uint64_t> one_for_each) const override {
    return Started([&](MPI_Request* request) {
      MPI_Ialltoall(MPI_IN_PLACE, 1, MPI_UINT64_T, one_for_each.data(), 1, MPI_UINT64_T, comm_,
                    request);
    });
  }

  Pending Send(std::span<const std::byte> bytes, int to, int tag) const override {
    return StartedInPieces(bytes, [&](const std::byte* piece, int count, MPI_Request* request) {
      MPI_Isend(piece, count, MPI_BYTE, to, tag, comm_, request);
    });
  }

  Pending Receive(std::span<std::byte> bytes, int from, int tag) const override {
    return StartedInPieces(bytes, [&](std::byte* piece, int count, MPI_Request* request) {
      MPI_Irecv(piece, count, MPI_BYTE, from, tag, comm_, request);
    });
  }

 private:
  template <class Number>
  Pending AllreduceAs(MPI_Datatype type, std::span<Number> values, Reduction reduction) const {
    return StartedInPieces(values, [&](Number* piece, int count, MPI_Request* request) {
      MPI_Iallreduce(MPI_IN_PLACE, piece, count, type, OperationOf(reduction), comm_, request);
    });
  }

  MPI_Comm comm_;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace

Communicator Communicator::World() {
  if (!MpiSession::started()) return {};
  return Communicator(std::make_shared<MpiTransport>(MPI_COMM_WORLD));
}

}  // namespace wordshard
