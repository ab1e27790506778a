#include <gtest/gtest.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <thread>

#include "support/files.h"
#include "wordshard/base/error.h"
#include "wordshard/streams/cache_domains.h"
#include "wordshard/streams/crew.h"

namespace wordshard {
namespace {

TEST(Crew, WorksOnlyAsFarAsItIsAllowedAndSharesEachBatchOnce) {
  Crew crew(4);
  std::atomic<int> allowed = 0;
  std::atomic<int> done = 0;
  std::vector<int> visits(1000);
  const auto lead = [&] {
    for (int step = 1; step <= 20; ++step) {
      allowed = step;
      crew.Wake();
      crew.Share(visits.size(), 7, [&](Interval batch, int /*thread*/) {
        for (std::size_t i = batch.begin; i < batch.end; ++i) ++visits[i];
      });
      EXPECT_EQ(visits, std::vector<int>(visits.size(), step));
      while (done < step) std::this_thread::yield();
    }
  };
  crew.Run(lead, [&](int /*thread*/) {
    int seen = done;
    return seen < allowed && (done.compare_exchange_strong(seen, seen + 1) || seen < allowed);
  });
  EXPECT_EQ(done, 20);
}

TEST(Crew, WakesItsSleepersWhenOneFails) {
  Crew crew(4);
  EXPECT_THROW(crew.Run([] { throw Error("leader"); }, [](int) { return false; }), Error);
}

// Two sockets of 32 CPUs. Each L3 cache has four cores and, 32 further on, their twins.
std::vector<int> LabelsOfALargeNode(const std::vector<int>& cpus) {
  const TemporaryFolder folder;
  for (const int cpu : cpus) {
    const std::string path = folder / fmt::format("cpu{}", cpu);
    std::filesystem::create_directories(path + "/cache/index3");
    std::filesystem::create_directory(fmt::format("{}/node{}", path, cpu % 32 / 16));
    const int first = cpu % 32 / 4 * 4;
    std::ofstream(path + "/cache/index3/shared_cpu_list")
        << fmt::format("{}-{},{}-{}\n", first, first + 3, first + 32, first + 35);
  }
  return CacheLabels(cpus, folder.path());
}

TEST(CacheDomains, FollowTheCaches) {
  std::vector<int> cpus(64);
  std::iota(cpus.begin(), cpus.end(), 0);
  const CacheDomains domains(64, 0, LabelsOfALargeNode(cpus));
  EXPECT_EQ(domains.count(), 8);
  for (const int cpu : cpus) EXPECT_EQ(domains.Of(0, cpu), cpu % 32 / 4);
}

TEST(CacheDomains, AreNoMoreThanTheThreads) {
  const CacheDomains domains(2, 0, LabelsOfALargeNode({0, 4, 8, 12}));
  EXPECT_EQ(domains.count(), 2);
  EXPECT_EQ(domains.Of(1, 0), 1);
}

TEST(CacheDomains, AreOneWhereLinuxShowsNone) {
  EXPECT_EQ(CacheDomains(8, 0, CacheLabels(std::vector{0, 1, 2}, "/none")).count(), 1);
}

}  // namespace
}  // namespace wordshard
