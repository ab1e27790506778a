// What a group of several ranks needs of MPI. Only a program that asks for Communicator::World
// links MPI, whose libraries take signals and hook the allocator as soon as they are loaded.
#pragma once

#include "wordshard/comm/communicator.h"

namespace wordshard {

class Pending::Requests {
 public:
  virtual ~Requests() = default;
  virtual void Add(const Requests& more) = 0;
  [[nodiscard]] virtual bool Done() = 0;
};

// Each call starts the MPI operation of its name. Those with one buffer work in place.
class Communicator::Transport {
 public:
  virtual ~Transport() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  [[nodiscard]] virtual std::shared_ptr<const Transport> Split(int group) const = 0;
  [[nodiscard]] virtual std::shared_ptr<const Transport> SplitByNode() const = 0;

  [[nodiscard]] virtual Pending Barrier() const = 0;
  [[nodiscard]] virtual Pending Allreduce(std::span<int> values, Reduction reduction) const = 0;
  [[nodiscard]] virtual Pending Allreduce(std::span<std::uint64_t> values,
                                          Reduction reduction) const = 0;
  [[nodiscard]] virtual Pending Allreduce(std::span<double> values, Reduction reduction) const = 0;
  [[nodiscard]] virtual Pending Broadcast(std::span<std::byte> bytes, int root) const = 0;
  [[nodiscard]] virtual Pending Alltoall(std::span<std::uint64_t> one_for_each) const = 0;
  [[nodiscard]] virtual Pending Send(std::span<const std::byte> bytes, int to, int tag) const = 0;
  [[nodiscard]] virtual Pending Receive(std::span<std::byte> bytes, int from, int tag) const = 0;
};

}  // namespace wordshard
