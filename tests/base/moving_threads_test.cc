#include <gtest/gtest.h>

#include <latch>
#include <vector>

#include "wordshard/base/machine.h"
#include "wordshard/base/parallel.h"

namespace wordshard {
namespace {

TEST(MoveThreadsTo, EveryThreadFollowsEachMove) {
  const std::vector<int> all = AllowedCpus();
  if (all.size() < 2) GTEST_SKIP() << "needs two CPUs";
  for (const std::vector<int>& cpus : {std::vector{all[0]}, all}) {
    MoveThreadsTo(cpus);
    std::latch both(2);
    ParallelFor(2, 2, [&](std::size_t /*index*/, int /*thread*/) {
      both.arrive_and_wait();
      EXPECT_EQ(AllowedCpus(), cpus);
    });
  }
}

}  // namespace
}  // namespace wordshard
