#include "wordshard/blocks/block_team.h"

#include <gmock/gmock.h>

#include <atomic>
#include <bit>
#include <chrono>
#include <thread>

#include "support/files.h"
#include "wordshard/base/error.h"
#include "wordshard/base/parallel.h"

namespace wordshard {
namespace {

// Thread 0 starts the block, and all take its tiles until it is done or one fails.
LossSum RunTogether(int threads, const TileStages& stages) {
  BlockTeam team(threads, 1, nullptr);
  LossSum sum;
  bool over = false;
  const auto end = [&](LossSum loss) {
    sum = loss;
    over = true;
    team.WakeAll();
  };
  ParallelFor(threads, threads, [&](std::size_t index, int thread) {
    try {
      BlockTeam::Lock lock = team.TakeLock();
      if (index == 0) team.Start(stages, end, lock, thread);
      while (!over) team.HelpOrSleep(lock, thread);
    } catch (...) {
      const BlockTeam::Lock lock = team.TakeLock();
      end({});
      throw;
    }
  });
  return sum;
}

TEST(BlockTeam, SharesTilesAndStartsEachAfterThoseAboveAndLeftOfIt) {
  const TileGrid grid = {2, 5, 4};
  std::vector<std::atomic<int>> done(grid.size());
  std::atomic<int> threads_seen = 0;
  const auto train = [&](Tile tile, int thread) {
    const auto [layer, row, column] = tile;
    EXPECT_TRUE(row == 0 || done[grid.NumberOf({layer, row - 1, column})] == 1);
    EXPECT_TRUE(column == 0 || done[grid.NumberOf({layer, row, column - 1})] == 1);
    threads_seen |= 1 << thread;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    ++done[grid.NumberOf(tile)];
    return LossSum{static_cast<double>(grid.NumberOf(tile)), 1};
  };
  const LossSum sum = RunTogether(4, {{grid, train}});
  EXPECT_EQ(sum.terms, 40);
  EXPECT_EQ(sum.loss, 39 * 40 / 2);
  EXPECT_GT(std::popcount(static_cast<unsigned>(threads_seen)), 1);
}

TEST(BlockTeam, StartsAStageOnlyWhenAllOfTheLastIsDone) {
  std::atomic<std::size_t> done = 0;
  TileStages stages;
  std::size_t before = 0;
  for (const TileGrid grid : {TileGrid{5}, TileGrid{}, TileGrid{2, 3, 2}, TileGrid{3}}) {
    stages.push_back({grid, [&done, before](Tile tile, int /*thread*/) {
                        EXPECT_GE(done, before);
                        std::this_thread::sleep_for(std::chrono::milliseconds(1 + 2 * tile.layer));
                        ++done;
                        return LossSum{0, 1};
                      }});
    before += grid.size();
  }
  EXPECT_EQ(RunTogether(4, stages).terms, 21);
}

TEST(BlockTeam, PassesOnATilesFailure) {
  const auto fail = [](Tile tile, int /*thread*/) {
    if (tile.layer == 5 && tile.row == 1) throw Error("no room.");
    return LossSum{};
  };
  EXPECT_THAT(ErrorFrom([&] {
                RunTogether(3, {{{6, 3, 3}, fail}});
              }),
              testing::HasSubstr("no room"));
}

}  // namespace
}  // namespace wordshard
