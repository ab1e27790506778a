#include <algorithm>
#include <cmath>

#include "support/matrices.h"
#include "wordshard/streams/replica_merger.h"

namespace wordshard {
namespace {

TEST(MergeFactor, MakesReplicasOfAQuadraticEqualOneRun) {
  for (const int replicas : {2, 8, 32}) {
    for (const double curvature : {1e-4, 0.04, 0.06, 1.0, 30.0, 1e6}) {
      const double each_moves = -std::expm1(-curvature / replicas);
      EXPECT_NEAR(MergeFactor(static_cast<float>(curvature), replicas) * each_moves * replicas /
                      -std::expm1(-curvature),
                  1, 1e-3);
    }
  }
}

TEST(MergeRule, AveragesAlongAStiffDirectionAndSumsElsewhere) {
  Matrix partners(64, 40);
  for (std::size_t i = 0; i < 64; ++i) partners.row(i)[i % 2] = i % 2 == 0 ? 4 : 2;
  MergeRule rule(40, 1);
  rule.Estimate(Matrix(64, 40).view());  // Output rows start as zeros.
  for (int i = 0; i < 5; ++i) rule.Estimate(partners.view());
  EXPECT_NEAR(rule.eigenvalues()[0], 8, 1e-3);
  EXPECT_NEAR(rule.eigenvalues()[1], 2, 1e-3);
  Matrix change(1, 40);
  change.row(0)[0] = change.row(0)[20] = 4;
  rule.Apply(change.view().data(), 100, 4);
  EXPECT_NEAR(change.row(0)[0], 1, 1e-2);
  EXPECT_NEAR(change.row(0)[20], 4, 1e-2);
}

TEST(StreamSchedule, BoundsTheRunsOfSeveralRoundsClosely) {
  Rng rng({1});
  for (int trial = 0; trial < 2000; ++trial) {
    const std::uint32_t tokens = 1 + rng.Below(2U << rng.Below(22));
    const StreamSchedule schedule(tokens);
    const std::uint32_t ranks = 1 + rng.Below(8);
    const Interval share = EvenShare(tokens, rng.Below(ranks), ranks);
    const std::uint64_t first = rng.Below(192);
    const std::uint64_t rounds = 1 + rng.Below(64);
    std::uint64_t runs = 0;
    for (std::uint64_t i = 0; i < rounds; ++i) runs += schedule.Runs(first + i, share).size();
    const std::uint64_t bound = schedule.MostRuns(rounds, share);
    ASSERT_LE(runs, bound);
    ASSERT_LE(bound, runs + rounds);
    ASSERT_LE(bound, share.size() / kRunTokens + 2);
  }
}

TEST(StreamSchedule, TrainsEveryTokenOnceInAnEpochOnAnyShare) {
  for (const std::uint64_t tokens : {5ULL, 1'000'003ULL, 3'000'000'001ULL}) {
    const StreamSchedule schedule(tokens);
    EXPECT_LE(schedule.tokens_per_round(), 1 << 20);
    const Interval share = EvenShare(tokens, 36, 37);
    std::vector<Interval> runs;
    for (std::uint64_t round = 0; round < schedule.rounds(); ++round) {
      const std::vector<Interval> of_round = schedule.Runs(schedule.rounds() + round, share);
      EXPECT_LE(of_round.size(), schedule.MostRuns(1, share));
      runs.insert(runs.end(), of_round.begin(), of_round.end());
    }
    std::ranges::sort(runs, {}, &Interval::begin);
    std::uint64_t next = share.begin;
    for (const Interval run : runs) EXPECT_EQ(run.begin, std::exchange(next, run.end));
    EXPECT_EQ(next, share.end);
  }
}

TEST(StreamSchedule, MergesFrequentRowsOftenAndALargerCorpusNoLess) {
  const StreamSchedule small(16'000'000);
  EXPECT_EQ(small.MergePeriod(1e6, 8), 1U);
  EXPECT_EQ(small.MergePeriod(3000, 8), 8U);
  EXPECT_EQ(small.MergePeriod(0, 8), 128U);
  const StreamSchedule large(16'000'000'000);
  EXPECT_EQ(small.LongestPeriod(2), 256U);
  EXPECT_LT(large.rounds() / large.MergePeriod(5, 8), 5U);  // A rare row is still seldom sent.
  EXPECT_GE(large.rounds() / large.MergePeriod(3000 * 1000, 8), small.rounds() / 8);
}

TEST(ReplicaMerger, SumsTheChangesToRowsOfLittleCurvatureWhileTrainingGoesOn) {
  const auto world = Communicator::World();
  if (world.size() == 1) GTEST_SKIP() << "one rank has nothing to merge";
  constexpr std::size_t kRows = 300;
  Rng rng({1});
  Matrix rows = RandomMatrix(kRows, 20, rng);
  Matrix want = Matrix::CopyOf(rows.view());
  std::vector<StreamParameter> parameters = {{"rows"}};
  for (std::size_t row = 0; row < kRows; ++row)
    parameters[0].uses.push_back(1e6F / static_cast<float>(1 + row * row));
  std::vector<float> curvature(kRows);
  std::vector<TrainedMatrix> matrices = {{rows.view(), curvature.data()}};
  ReplicaMerger merger(world, {}, 2, StreamSchedule(1'000'000), parameters, matrices);
  const auto train = [&] {
    for (int replica = 0; replica < world.size(); ++replica) {
      for (int step = 0; step < 40; ++step) {
        const std::uint32_t row = rng.Below(kRows);
        const std::uint32_t column = rng.Below(20);
        want.row(row)[column] += 1;
        if (replica != world.rank()) continue;
        rows.row(row)[column] += 1;
        curvature[row] += 1e-9F;
      }
    }
  };
  for (std::uint64_t round = 0; round < 20; ++round) {
    merger.Start(round);
    train();
    merger.Reduce();
    train();
    merger.Finish();
  }
  merger.MergeAll();
  EXPECT_TRUE(Near(rows.view(), want.view(), 1e-4));
}

TEST(ReplicaMerger, RefusesAMethodThatRecordsNoCurvature) {
  Matrix rows(3, 20);
  const std::vector<StreamParameter> parameters = {{"rows", {1, 1, 1}}};
  std::vector<float> curvature(3);
  std::vector<TrainedMatrix> matrices = {{rows.view(), curvature.data()}};
  ReplicaMerger merger(Communicator::World(), {}, 1, StreamSchedule(1000), parameters, matrices);
  merger.MergeAll();
  rows.row(2)[7] = 1;
  EXPECT_THROW(merger.MergeAll(), std::logic_error);
}

}  // namespace
}  // namespace wordshard
