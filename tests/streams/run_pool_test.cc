#include "wordshard/streams/run_pool.h"

#include <gtest/gtest.h>

#include <numeric>

#include "support/files.h"

namespace wordshard {
namespace {

constexpr std::size_t kRuns = 200;
constexpr int kThreads = 3;

// Each token is its own position in the corpus. Half of them are in scratch space.
class RunPoolTest : public testing::Test {
 protected:
  RunPoolTest() {
    std::vector<Token> half(kRuns * kRunTokens / 2);
    for (const std::size_t first : {std::size_t{0}, half.size()}) {
      std::iota(half.begin(), half.end(), first);
      tokens_.Put(store_, first, half);
    }
    for (std::size_t i = 0; i < kRuns; ++i) {
      runs_.push_back({7, {i * kRunTokens, (i + 1) * kRunTokens - i}});
    }
  }

  TemporaryFolder scratch_;
  SpillStore store_{kRuns * kRunTokens * sizeof(Token) / 2, scratch_.path()};
  TokenStore tokens_;
  std::vector<TextRun> runs_;
  RunPool pool_{tokens_, kThreads};
};

TEST_F(RunPoolTest, GivesEachRunToOneTaker) {
  std::vector<int> takes(kRuns * kRunTokens);
  std::vector<int> expected(takes.size());
  for (int fills = 1; fills <= 3; ++fills) {
    pool_.Fill(runs_);
    ParallelFor(kThreads, kThreads, [&](std::size_t /*index*/, int thread) {
      while (const auto taken = pool_.Take(pool_.places(), thread)) {
        EXPECT_EQ(taken->run.round, 7U);
        EXPECT_EQ(taken->run.positions.begin, taken->tokens.front());
        for (const Token position : taken->tokens) ++takes[position];
      }
    });
    for (const TextRun run : runs_) {
      std::fill_n(&expected[run.positions.begin], run.positions.size(), fills);
    }
    EXPECT_EQ(takes, expected);
  }
}

TEST_F(RunPoolTest, StopsAtTheGivenPlaceAndGoesOnFromIt) {
  pool_.Fill(runs_);
  EXPECT_TRUE(pool_.Take(1, 0));
  EXPECT_FALSE(pool_.Take(1, 0));
  EXPECT_EQ(pool_.Take(2, 1).value_or(RunPool::Taken()).run.positions.begin, kRunTokens);
}

}  // namespace
}  // namespace wordshard
