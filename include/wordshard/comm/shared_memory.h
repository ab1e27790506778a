// Memory that all the ranks of a node read and write.
#pragma once

#include <cstdint>

#include "wordshard/base/matrix.h"
#include "wordshard/comm/communicator.h"

namespace wordshard {

// A matrix of zeros. Making it is collective over `ranks`, which must be on one node.
// A lone rank gets ordinary memory.
class SharedMemory {
 public:
  SharedMemory(const Communicator& ranks, std::size_t rows, std::size_t columns);

  [[nodiscard]] MatrixView view() const { return view_; }

  // What is free in /dev/shm, where the memory of two or more ranks lives.
  [[nodiscard]] static std::uint64_t AvailableBytes();

 private:
  Matrix addresses_;  // The shared file is mapped over these, and goes with them.
  MatrixView view_;
};

}  // namespace wordshard
