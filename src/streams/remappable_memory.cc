#include "wordshard/streams/remappable_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include "wordshard/base/error.h"

namespace wordshard {

RemappableMemory::RemappableMemory(std::size_t rows, std::size_t columns, bool mapped_again) {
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
  if (!mapped_again) return;
  file_.reset(fdopen(memfd_create("wordshard", MFD_CLOEXEC), "r+"));
  if (!file_ || ftruncate(fileno(file_.get()), static_cast<off_t>(bytes)) != 0) {
    throw SystemError("find memory for", "the model");
  }
  AlsoMap({0, bytes}, start);
}

void RemappableMemory::AlsoMap(Interval bytes, void* other) const {
  if (bytes.size() == 0) return;
  if (mmap(static_cast<char*>(other) + bytes.begin, bytes.size(), PROT_READ | PROT_WRITE,
           MAP_SHARED | MAP_FIXED, fileno(file_.get()),
           static_cast<off_t>(bytes.begin)) == MAP_FAILED) {
    throw SystemError("find memory for", "the model");
  }
}

void RemappableMemory::ListHugePages(std::vector<char*>& pages) const {
  for (std::size_t page = 0; file_ && page < view_.padded().size_bytes() / kHugePage; ++page) {
    pages.push_back(reinterpret_cast<char*>(view_.data()) + page * kHugePage);
  }
}

// Linux gives a file in memory small pages unless it is told to join them, and joins only where one
// exists. This is a hint: kernels before 6.1 refuse it, and small pages are just slower.
void RemappableMemory::AskForHugePages(int threads, std::span<char* const> pages) {
  constexpr int kCollapse = 25;  // MADV_COLLAPSE, which older headers lack.
  ParallelFor(threads, pages.size(), [&](std::size_t i, int /*thread*/) {
    *pages[i] = 0;
    madvise(pages[i], kHugePage, kCollapse);
  });
}

std::size_t RemappableMemory::PageBytes() { return sysconf(_SC_PAGESIZE); }

}  // namespace wordshard
