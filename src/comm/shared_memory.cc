#include "wordshard/comm/shared_memory.h"

#include <filesystem>

#include "comm/handle.h"

namespace wordshard {

struct SharedMemory::Window {
  Window() = default;
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window() {
    if (MayFreeCollectively()) MPI_Win_free(&handle);
  }

  MPI_Win handle = MPI_WIN_NULL;
};

SharedMemory::SharedMemory(const Communicator& ranks, std::size_t rows, std::size_t columns) {
  if (ranks.size() == 1) {
    unshared_ = Matrix(rows, columns);
    view_ = unshared_.view();
    return;
  }
  // MPI aligns a window to 8 bytes only. Its pages come from a new file, so they are zero.
  constexpr std::size_t kAlignment = kFloatsPerLine * sizeof(float);
  const std::size_t bytes = Matrix::Bytes(rows, columns);
  std::size_t space = bytes + kAlignment;
  window_ = std::make_unique<Window>();
  void* start = nullptr;
  MPI_Win_allocate_shared(ranks.is_coordinator() ? static_cast<MPI_Aint>(space) : 0, 1,
                          MPI_INFO_NULL, ranks.handle_->comm, &start, &window_->handle);
  MPI_Aint size = 0;
  int unit = 0;
  MPI_Win_shared_query(window_->handle, 0, &size, &unit, &start);
  view_ = {static_cast<float*>(std::align(kAlignment, bytes, start, space)), rows, columns};
}

SharedMemory::SharedMemory(SharedMemory&&) noexcept = default;
SharedMemory::~SharedMemory() = default;

std::uint64_t SharedMemory::AvailableBytes() {
  return std::filesystem::space("/dev/shm").available;
}

}  // namespace wordshard
