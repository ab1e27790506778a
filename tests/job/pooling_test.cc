#include "wordshard/job/pooling.h"

#include <gtest/gtest.h>

#include <vector>

namespace wordshard {
namespace {

int Fewest(const std::vector<int>& ranks_of_nodes) { return FewestInAPool(ranks_of_nodes); }

TEST(FewestInAPool, NodesThatAreNearlyAlikeFormOneEach) {
  EXPECT_EQ(Fewest({64}), 64);
  EXPECT_EQ(Fewest({16, 16, 16}), 16);
  EXPECT_EQ(Fewest({32, 31}), 31);
}

TEST(FewestInAPool, ALargerNodeFormsSeveral) {
  EXPECT_EQ(Fewest({8, 2}), 2);
  EXPECT_EQ(Fewest({20, 12}), 10);  // Two pools would go at the pace of 24 ranks.
  EXPECT_EQ(Fewest({1, 9}), 1);
}

}  // namespace
}  // namespace wordshard
