#include "wordshard/comm/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

namespace wordshard {
namespace {

// Collective. The file has no name once all have opened it, so it cannot outlive them.
int OpenTogether(const Communicator& ranks) {
  if (ranks.size() == 1) return memfd_create("wordshard", MFD_CLOEXEC);  // /dev/shm may be small.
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

}  // namespace

// An MPI window would not start on a huge page.
SharedMemory::SharedMemory(const Communicator& ranks, std::size_t rows, std::size_t columns,
                           bool mapped_again) {
  const std::size_t bytes = Matrix::Bytes(rows, columns);
  std::size_t space = bytes + kHugePage;
  // Linux would otherwise refuse more addresses than it has memory, however few get touched.
  void* start = mmap(nullptr, space, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) {
    throw Error("there is no memory for a matrix of {} x {} numbers.", rows, columns);
  }
  addresses_ = {start, [space](void* first) { munmap(first, space); }};
  madvise(start, space, MADV_HUGEPAGE);
  std::align(kHugePage, bytes, start, space);
  view_ = {static_cast<float*>(start), rows, columns};
  if (ranks.size() == 1 && !mapped_again) return;
  file_.reset(fdopen(OpenTogether(ranks), "r+"));
  if (!file_ || ftruncate(fileno(file_.get()), static_cast<off_t>(bytes)) != 0) {
    throw SystemError("share a model through", "/dev/shm");
  }
  AlsoMap({0, bytes}, start);
}

void SharedMemory::AlsoMap(Interval bytes, void* other) const {
  if (bytes.size() == 0) return;
  if (mmap(static_cast<char*>(other) + bytes.begin, bytes.size(), PROT_READ | PROT_WRITE,
           MAP_SHARED | MAP_FIXED, fileno(file_.get()),
           static_cast<off_t>(bytes.begin)) == MAP_FAILED) {
    throw SystemError("share a model through", "/dev/shm");
  }
}

// Linux gives shared memory small pages unless it is told to join them, and joins only where one
// exists. This is a hint: kernels before 6.1 refuse it, and small pages are just slower.
void SharedMemory::AskForHugePages(const Communicator& ranks, int threads, Interval bytes) const {
  if (!file_) return;
  constexpr int kCollapse = 25;  // MADV_COLLAPSE, which older headers lack.
  const std::uint64_t first = DivideRoundingUp(bytes.begin, kHugePage);
  const std::uint64_t whole = std::max(first, bytes.end / kHugePage) - first;
  const Interval pages = EvenShare(whole, ranks.rank(), ranks.size());
  ParallelFor(threads, pages.size(), [&](std::size_t i, int /*thread*/) {
    char* const page =
        reinterpret_cast<char*>(view_.data()) + (first + pages.begin + i) * kHugePage;
    *page = 0;
    madvise(page, kHugePage, kCollapse);
  });
  ranks.Barrier();  // The others then find each page whole, and map it at once.
}

std::size_t SharedMemory::PageBytes() { return sysconf(_SC_PAGESIZE); }

std::uint64_t SharedMemory::AvailableBytes() {
  return std::filesystem::space("/dev/shm").available;
}

}  // namespace wordshard
