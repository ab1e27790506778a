// Memory that all the ranks of a node read and write.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>

#include "wordshard/base/matrix.h"
#include "wordshard/base/parallel.h"
#include "wordshard/comm/communicator.h"

namespace wordshard {

// A matrix of zeros that starts on a huge page, and takes memory only where it is touched.
class SharedMemory {
 public:
  static constexpr std::size_t kHugePage = std::size_t{2} << 20;

  // Collective over `ranks`, which must be on one node. A lone rank gets ordinary memory, unless
  // it is `mapped_again`.
  SharedMemory(const Communicator& ranks, std::size_t rows, std::size_t columns,
               bool mapped_again = false);

  [[nodiscard]] MatrixView view() const { return view_; }

  // Collective. Call before those bytes are used.
  void AskForHugePages(const Communicator& ranks, int threads, Interval bytes) const;
  // Makes these bytes, which start on a page, the same memory as those of the SharedMemory at
  // `other`. That lasts as long as the other does.
  void AlsoMap(Interval bytes, void* other) const;

  [[nodiscard]] static std::size_t PageBytes();
  // What is free in /dev/shm, where the memory of two or more ranks lives.
  [[nodiscard]] static std::uint64_t AvailableBytes();

 private:
  std::shared_ptr<void> addresses_;  // The shared file is mapped over these, and goes with them.
  MatrixView view_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

}  // namespace wordshard
