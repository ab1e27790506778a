#include "wordshard/blocks/block_team.h"

#include <gmock/gmock.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "support/files.h"
#include "wordshard/base/error.h"

namespace wordshard {
namespace {

// Thread 0 leads the tiles, and the others help until it is done.
LossSum RunWithHelpers(int threads, TileGrid grid, const TrainTile& train) {
  BlockTeam team(threads, 1, nullptr);
  bool done = false;
  const auto release = [&] {
    const BlockTeam::Lock lock = team.TakeLock();
    done = true;
    team.WakeAll();
  };
  std::vector<std::jthread> helpers;
  for (int thread = 1; thread < threads; ++thread) {
    helpers.emplace_back([&, thread] {
      BlockTeam::Lock lock = team.TakeLock();
      while (!done) team.HelpOrSleep(lock, thread);
    });
  }
  try {
    const LossSum loss = team.Run(grid, train, 0);
    release();
    return loss;
  } catch (...) {
    release();
    throw;
  }
}

TEST(BlockTeam, SharesTilesAndStartsEachAfterThoseAboveAndLeftOfIt) {
  const TileGrid grid = {2, 5, 4};
  std::vector<std::atomic<int>> done(grid.size());
  std::atomic<int> by_helpers = 0;
  const LossSum sum = RunWithHelpers(4, grid, [&](Tile tile, int thread) {
    const auto [layer, row, column] = tile;
    EXPECT_TRUE(row == 0 || done[grid.NumberOf({layer, row - 1, column})] == 1);
    EXPECT_TRUE(column == 0 || done[grid.NumberOf({layer, row, column - 1})] == 1);
    by_helpers += thread > 0 ? 1 : 0;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    ++done[grid.NumberOf(tile)];
    return LossSum{static_cast<double>(grid.NumberOf(tile)), 1};
  });
  EXPECT_EQ(sum.terms, 40);
  EXPECT_EQ(sum.loss, 39 * 40 / 2);
  EXPECT_GT(by_helpers, 0);
}

TEST(BlockTeam, GivesATilesFailureToItsLeader) {
  const auto fail = [](Tile tile, int /*thread*/) {
    if (tile.layer == 5 && tile.row == 1) throw Error("no room.");
    return LossSum{};
  };
  EXPECT_THAT(ErrorFrom([&] {
                RunWithHelpers(3, {6, 3, 3}, fail);
              }),
              testing::HasSubstr("no room"));
}

}  // namespace
}  // namespace wordshard
