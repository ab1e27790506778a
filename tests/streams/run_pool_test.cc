#include "wordshard/streams/run_pool.h"

#include <gtest/gtest.h>

#include <numeric>

namespace wordshard {
namespace {

constexpr std::size_t kMostRuns = 6;
constexpr std::size_t kShare = kMostRuns * kRunTokens;

// Each token is its own position in the corpus.
class RunPoolTest : public testing::Test {
 protected:
  RunPoolTest() {
    std::vector<Token> share(kShare);
    std::iota(share.begin(), share.end(), world_.rank() * kShare);
    tokens_.Put(store_, share[0], share);
  }

  // The ranks give different numbers of runs, and some give none.
  static std::vector<TextRun> RunsOf(int rank, std::uint64_t round) {
    std::vector<TextRun> runs((rank * 2 + round) % (kMostRuns + 1));
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const std::uint64_t first = rank * kShare + i * kRunTokens;
      runs[i] = {round, {first, first + kRunTokens - i}};
    }
    return runs;
  }

  // Collective. Checks that each position of the round's runs was taken once, and no other.
  void Drain(std::uint64_t round, bool takes_here) {
    pool_.Fill(RunsOf(world_.rank(), round), tokens_, 2);
    std::vector<int> takes(world_.size() * kShare);
    ParallelFor(2, takes_here ? 2 : 0, [&](std::size_t /*index*/, int /*thread*/) {
      while (const auto taken = pool_.Take(pool_.places())) {
        EXPECT_EQ(taken->run.round, round);
        EXPECT_EQ(taken->run.positions.begin, taken->tokens.front());
        for (const Token position : taken->tokens) ++takes[position];
      }
    });
    world_.StartAllreduce(std::span(takes), Reduction::kSum).Wait();
    std::vector<int> expected(takes.size());
    for (int rank = 0; rank < world_.size(); ++rank) {
      for (const TextRun run : RunsOf(rank, round)) {
        std::fill_n(&expected[run.positions.begin], run.positions.size(), 1);
      }
    }
    EXPECT_EQ(takes, expected);
  }

  Communicator world_ = Communicator::World();
  SpillStore store_{1 << 20, "."};
  TokenStore tokens_;
  RunPool pool_{world_, kMostRuns};
};

TEST_F(RunPoolTest, GivesEachRunToOneTaker) {
  for (std::uint64_t round = 0; round < 10; ++round) Drain(round, true);
}

TEST_F(RunPoolTest, LetsOneRankDoTheWorkOfAll) { Drain(3, world_.is_last()); }

}  // namespace
}  // namespace wordshard
