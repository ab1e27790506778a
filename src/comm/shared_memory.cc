#include "wordshard/comm/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>

#include "wordshard/base/parallel.h"

namespace wordshard {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20;

// Collective. The file has no name once all have opened it, so it cannot outlive them.
int OpenTogether(const Communicator& ranks) {
  std::string path = "/dev/shm/wordshard-XXXXXX";
  int file = ranks.is_coordinator() ? mkstemp(path.data()) : 0;
  if (file < 0) throw SystemError("create", path);
  ranks.Broadcast(path, 0);
  if (!ranks.is_coordinator()) file = open(path.c_str(), O_RDWR);
  if (file < 0) throw SystemError("open", path);
  ranks.Barrier();
  if (ranks.is_coordinator()) unlink(path.c_str());
  return file;
}

// Linux gives /dev/shm small pages unless it is told to join them, and joins only where one exists.
// This is a hint: kernels before 6.1 refuse it, and small pages are just slower.
void AskForHugePages(char* start, std::size_t bytes) {
  constexpr int kCollapse = 25;  // MADV_COLLAPSE, which older headers lack.
  for (std::size_t at = 0; at < bytes; at += kHugePage) start[at] = 0;
  madvise(start, bytes, kCollapse);
}

}  // namespace

// An MPI window would not start on a huge page.
SharedMemory::SharedMemory(const Communicator& ranks, std::size_t rows, std::size_t columns) {
  if (ranks.size() == 1) {
    addresses_ = Matrix(rows, columns);
    view_ = addresses_.view();
    return;
  }
  const std::size_t bytes = Matrix::Bytes(rows, columns);
  std::size_t space = bytes + kHugePage;
  addresses_ = Matrix(1, space / sizeof(float));
  void* start = addresses_.view().data();
  std::align(kHugePage, bytes, start, space);
  const int file = OpenTogether(ranks);
  if (ftruncate(file, static_cast<off_t>(bytes)) != 0 ||
      mmap(start, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) == MAP_FAILED) {
    throw SystemError("share a model through", "/dev/shm");
  }
  close(file);
  // The others then find each page whole, and map it at once.
  const Interval pages = EvenShare(bytes / kHugePage, ranks.rank(), ranks.size());
  AskForHugePages(static_cast<char*>(start) + pages.begin * kHugePage, pages.size() * kHugePage);
  ranks.Barrier();
  view_ = {static_cast<float*>(start), rows, columns};
}

std::uint64_t SharedMemory::AvailableBytes() {
  return std::filesystem::space("/dev/shm").available;
}

}  // namespace wordshard
