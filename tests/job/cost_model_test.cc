#include "wordshard/job/cost_model.h"

#include <gtest/gtest.h>

namespace wordshard {
namespace {

// Two epochs of 80 core seconds, for at most 16 threads, in which a node sends 5 GB.
const Workload kWorkload = {.epochs = 2, .epoch = [](const Cluster& cluster) {
                              return EpochCost{
                                  .work = 80, .threads = 16, .bytes = cluster.nodes > 1 ? 5e9 : 0};
                            }};

TEST(Predict, TrainingTakesTheLongerOfWorkAndTraffic) {
  EXPECT_DOUBLE_EQ(Predict(kWorkload, {1, 8}).training, 20);
  EXPECT_DOUBLE_EQ(Predict(kWorkload, {4, 8, 100}).training, 10);
  EXPECT_DOUBLE_EQ(Predict(kWorkload, {4, 8, 1}).training, 80);
}

TEST(Predict, SlowerCoresLengthenOnlyTheWork) {
  EXPECT_DOUBLE_EQ(Predict(kWorkload, {4, 8, 100, 3}).training, 30);
  EXPECT_DOUBLE_EQ(Predict(kWorkload, {4, 8, 1, 3}).training, 80);
  EXPECT_NEAR(Efficiency(kWorkload, {2, 8, 100, 3}), 1, 0.02);
}

}  // namespace
}  // namespace wordshard
