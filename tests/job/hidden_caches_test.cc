#include "wordshard/job/hidden_caches.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include "wordshard/base/machine.h"

namespace wordshard {
namespace {

using testing::Each;
using testing::ElementsAre;

TEST(GroupByLatency, PartsTheCpusThatAreFarApart) {
  const auto three_caches = [](int cpu, int other) { return cpu % 3 == other % 3 ? 50 : 200; };
  EXPECT_THAT(GroupByLatency(std::vector{1, 2, 3, 4, 5, 6}, three_caches),
              ElementsAre(0, 0, 1, 2, 0, 1, 2));
}

TEST(GroupByLatency, PartsNoneThatItCouldNotTime) {
  EXPECT_THAT(GroupByLatency(std::vector{0, 1, 2}, [](int, int) { return std::nullopt; }), Each(0));
  std::vector<int> many(kMostTimedCpus + 1);
  std::iota(many.begin(), many.end(), 0);
  EXPECT_THAT(GroupByLatency(many, [](int, int) { return 200; }), Each(0));
}

TEST(LineLatency, IsUnknownUnlessBothThreadsRunAtOnce) {
  const std::vector<int> cpus = AllowedCpus();
  EXPECT_EQ(LineLatency(cpus[0], cpus[0]), std::nullopt);
  EXPECT_EQ(LineLatency(cpus[0], 100'000), std::nullopt);
  EXPECT_EQ(AllowedCpus(), cpus);
}

}  // namespace
}  // namespace wordshard
