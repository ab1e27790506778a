#include <algorithm>
#include <cmath>

#include "support/matrices.h"
#include "wordshard/base/machine.h"
#include "wordshard/streams/replica_merger.h"
#include "wordshard/streams/stream_schedule.h"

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

TEST(StreamSchedule, TrainsEveryTokenOnceInAnEpochOnAnyShare) {
  for (const std::uint64_t tokens : {5ULL, 1'000'003ULL, 3'000'000'001ULL}) {
    const StreamSchedule schedule(tokens);
    EXPECT_LE(schedule.tokens_per_round(), 1 << 20);
    const Interval share = EvenShare(tokens, 36, 37);
    std::vector<Interval> runs;
    for (std::uint64_t round = 0; round < schedule.rounds(); ++round) {
      const std::vector<Interval> of_round = schedule.Runs(schedule.rounds() + round, share);
      runs.insert(runs.end(), of_round.begin(), of_round.end());
    }
    std::ranges::sort(runs, {}, &Interval::begin);
    std::uint64_t next = share.begin;
    for (const Interval run : runs) EXPECT_EQ(run.begin, std::exchange(next, run.end));
    EXPECT_EQ(next, share.end);
  }
}

TEST(MergeSchedule, MergesFrequentRowsOftenAndALargerCorpusNoLess) {
  const MergeSchedule small(16'000'000, 8, 8, 1);
  EXPECT_EQ(small.Period(1e6), 1U);
  EXPECT_EQ(small.Period(3000), 8U);
  EXPECT_EQ(small.Period(0), 128U);
  EXPECT_EQ(MergeSchedule(16'000'000, 2, 2, 1).LongestPeriod(), 256U);
  const MergeSchedule large(16'000'000'000, 8, 8, 1);
  EXPECT_LT(large.beats() / large.Period(5), 5U);  // A rare row is still seldom sent.
  EXPECT_GE(large.beats() / large.Period(3000 * 1000), small.beats() / 8);
}

TEST(MergeSchedule, MergesANodesRareRowsEightTimesInAShortRun) {
  for (const int epochs : {1, 2, 4}) {
    const MergeSchedule schedule(16'000'000, 8, 1, 8, epochs);
    EXPECT_EQ(epochs * schedule.beats() / schedule.LongestPeriod(), 8U);
  }
}

TEST(MergeSchedule, HasWorkForEveryThreadOfALargeJob) {
  const MergeSchedule schedule(100'000'000'000, 64 * 128, 64, 16);
  EXPECT_GT(schedule.RunsOfABeat(1), 7.9);
  EXPECT_GE(schedule.MostThreads(), 64 * 128);
}

CacheDomains Dealt(int threads, int domains) { return {threads, domains, {}}; }

// Hot rows at both ends, with cold ones between, and a dense parameter.
std::vector<StreamParameter> MixedParameters() {
  const std::size_t unit = RemappableMemory::PageBytes() / sizeof(float);
  std::vector<StreamParameter> parameters = {{"rows", std::vector<float>(3 * unit + 70, 1)},
                                             {.name = "weights", .uses = {1e6}, .dense = true}};
  for (std::size_t row = 0; row < 70; ++row) {
    parameters[0].uses[row] = parameters[0].uses[3 * unit + row] =
        1e6F / static_cast<float>(1 + row * row);
  }
  return parameters;
}

// Every rank draws all the steps, and takes its own.
void CheckMerging(const Communicator& world, int domains) {
  constexpr int kThreads = 3;
  const std::vector<StreamParameter> parameters = MixedParameters();
  const auto rows = static_cast<std::uint32_t>(parameters[0].uses.size());
  Replica replica({parameters, 20, Dealt(kThreads, domains), world.size() > 1});
  replica.FillCopies();
  Crew crew(kThreads);
  ReplicaMerger merger(world,
                       MergeSchedule(1'000'000, kThreads * world.size(), world.size(), domains),
                       replica, crew);
  const auto trained_by = [&](int thread) {
    return replica.TrainedBy(thread, replica.plan().domains.Of(thread, 0));
  };
  Rng rng({1});
  Matrix want(rows, 20);
  const auto train = [&] {
    for (int rank = 0; rank < world.size(); ++rank) {
      for (int step = 0; step < 40; ++step) {
        const std::uint32_t row =
            step % 2 == 0 ? rng.Below(rows) : (rng.Below(140) + rows - 70) % rows;
        const std::uint32_t column = rng.Below(20);
        want.row(row)[column] += 1;
        if (rank != world.rank()) continue;
        const TrainedMatrix matrix = trained_by(step % kThreads)[0];
        matrix.rows.row(row)[column] += 1;
        matrix.curvature[row] += 1e-9F;
      }
    }
  };
  for (int beat = 0; beat < 8; ++beat) {
    merger.Start();
    train();
    merger.Reduce();
    train();
    merger.Finish();
  }
  for (int thread = 0; thread < kThreads; ++thread) trained_by(thread)[1].rows.row(0)[5] = 6;
  merger.MergeAll();
  EXPECT_TRUE(Near(replica.matrices()[0], want.view(), 1e-4));
  for (int thread = 0; thread < kThreads; ++thread) {
    EXPECT_TRUE(Near(trained_by(thread)[0].rows, want.view(), 1e-4));
    EXPECT_NEAR(trained_by(thread)[1].rows.row(0)[5], 6, 0.05);
  }
}

TEST(ReplicaMerger, SumsTheChangesOfReplicasWhileTrainingGoesOn) {
  if (Communicator::World().size() == 1) GTEST_SKIP() << "one rank has nothing to merge";
  CheckMerging(Communicator::World(), 1);
}

TEST(ReplicaMerger, SumsTheChangesOfDomainsOfOneReplica) { CheckMerging({}, 2); }

TEST(ReplicaMerger, SumsTheChangesOfTheDomainsOfSeveralReplicas) {
  CheckMerging(Communicator::World(), 3);
}

TEST(Replica, KeepsOnlyHotRowsAndTheirSumsApart) {
  const std::vector<StreamParameter> parameters = MixedParameters();
  Replica replica({parameters, 20, Dealt(3, 2), false});
  const std::size_t rows = parameters[0].uses.size();
  for (const std::size_t row : {std::size_t{0}, rows / 2, rows - 1}) {
    replica.TrainedBy(0, 0)[0].rows.row(row)[19] = 1;
    replica.TrainedBy(0, 0)[0].curvature[row] = 1;
    const float shared = row == rows / 2 ? 1 : 0;
    EXPECT_EQ(replica.TrainedBy(1, 0)[0].rows.row(row)[19], 1);
    EXPECT_EQ(replica.TrainedBy(2, 1)[0].rows.row(row)[19], shared);
    EXPECT_EQ(replica.TrainedBy(1, 0)[0].curvature[row], shared);
  }
}

TEST(RemappableMemory, MayHaveMoreAddressesThanTheMachineHasMemory) {
  const RemappableMemory memory(4 * MemoryLimit() / 1024, 256, false);
  EXPECT_EQ(memory.view().padded().back(), 0);
}

TEST(Replica, TakesNothingMoreForOneDomain) {
  const std::vector<StreamParameter> parameters = MixedParameters();
  const Replica replica({parameters, 20, Dealt(3, 1), false});
  EXPECT_EQ(replica.plan().Bytes(), replica.plan().ModelBytes());
  EXPECT_EQ(replica.TrainedBy(2, 0)[0].rows.data(), replica.matrices()[0].data());
  EXPECT_EQ(replica.TrainedBy(2, 0)[0].curvature, nullptr);
}

TEST(ReplicaMerger, SendsNoChangeForARowThatWasNotUsed) {
  const auto world = Communicator::World();
  const std::vector<StreamParameter> parameters = {{"rows", std::vector<float>(10, 1)}};
  Replica replica({parameters, 300, Dealt(1, 1), true});
  Crew crew(1);
  ReplicaMerger merger(world, MergeSchedule(1000, world.size(), world.size(), 1), replica, crew);
  const std::uint64_t before = TrafficSoFar().bytes_sent;
  merger.MergeAll();
  EXPECT_EQ(world.Allreduce(TrafficSoFar().bytes_sent - before, Reduction::kSum),
            2 * (world.size() - 1) * 10 * sizeof(float));
}

TEST(ReplicaMerger, RefusesAMethodThatRecordsNoCurvature) {
  const auto world = Communicator::World();
  if (world.size() == 1) GTEST_SKIP() << "one rank has nothing to merge";
  const std::vector<StreamParameter> parameters = {{"rows", {1, 1, 1}}};
  Replica replica({parameters, 20, Dealt(1, 1), true});
  Crew crew(1);
  ReplicaMerger merger(world, MergeSchedule(1000, world.size(), world.size(), 1), replica, crew);
  merger.MergeAll();
  replica.matrices()[0].row(2)[7] = 1;
  EXPECT_THROW(merger.MergeAll(), std::logic_error);
}

}  // namespace
}  // namespace wordshard
