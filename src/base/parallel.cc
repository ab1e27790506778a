#include "wordshard/base/parallel.h"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <utility>

#include "wordshard/base/machine.h"
#include "wordshard/base/progress.h"

namespace wordshard {
namespace {

std::vector<int> cpus_moved_to;
int moves = 0;

// OpenMP binds a thread only as it starts it, and to the CPUs that the process began with.
void FollowMove() {
  thread_local int followed = 0;
  if (std::exchange(followed, moves) != moves) SetThreadCpus(cpus_moved_to);
}

}  // namespace

void MoveThreadsTo(const std::vector<int>& cpus) {
  cpus_moved_to = cpus;
  ++moves;
  FollowMove();
}

void ParallelFor(int threads, std::size_t count,
                 const std::function<void(std::size_t, int)>& body) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::exception_ptr failure;
  std::size_t failed_index = count;
  const Observer& observer = CurrentObserver();
#pragma omp parallel num_threads(threads) if (count > 1)
  {
    FollowMove();
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        const Observing observing(observer);
        body(index, omp_get_thread_num());
        // Not before it: bodies that work as a team would wait for ever for one that never began.
        ThrowIfCancelled();
      } catch (...) {
        next = count;
        const std::lock_guard lock(mutex);
        if (index < failed_index) {
          failed_index = index;
          failure = std::current_exception();
        }
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

Interval EvenShare(std::uint64_t total, std::uint64_t part, std::uint64_t parts) {
  const auto edge = [&](std::uint64_t i) { return total / parts * i + total % parts * i / parts; };
  return {edge(part), edge(part + 1)};
}

Interval Overlap(Interval a, Interval b) {
  const std::uint64_t begin = std::max(a.begin, b.begin);
  return {begin, std::max(begin, std::min(a.end, b.end))};
}

void ParallelBatches(int threads, std::size_t count, std::size_t batch,
                     const std::function<void(Interval, int)>& body) {
  ParallelFor(threads, DivideRoundingUp(count, batch), [&](std::size_t index, int thread) {
    body({index * batch, std::min(count, (index + 1) * batch)}, thread);
  });
}

}  // namespace wordshard
