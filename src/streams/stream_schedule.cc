#include "wordshard/streams/stream_schedule.h"

#include <algorithm>

namespace wordshard {
namespace {

constexpr std::uint64_t kFewestRounds = 256;
constexpr std::uint64_t kLongestRound = 1 << 20;  // Tokens.

}  // namespace

StreamSchedule::StreamSchedule(std::uint64_t corpus_tokens)
    : tokens_(corpus_tokens),
      rounds_(std::max(kFewestRounds, DivideRoundingUp(corpus_tokens, kLongestRound))) {}

std::vector<Interval> StreamSchedule::Runs(std::uint64_t round, Interval share) const {
  const std::uint64_t cycle = rounds_ * kRunTokens;
  std::vector<Interval> runs;
  for (std::uint64_t begin = share.begin / cycle * cycle + round % rounds_ * kRunTokens;
       begin < share.end; begin += cycle) {
    const Interval run = Overlap({begin, begin + kRunTokens}, share);
    if (run.size() > 0) runs.push_back(run);
  }
  return runs;
}

std::uint64_t StreamSchedule::Stride(int threads) const {
  constexpr double kTokensPerThread = 1 << 18;
  const auto filling = static_cast<std::uint64_t>(kTokensPerThread * threads / tokens_per_round());
  return std::min(1 + filling, rounds_ / 4);
}

}  // namespace wordshard
