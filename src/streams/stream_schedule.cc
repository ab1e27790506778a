#include "wordshard/streams/stream_schedule.h"

#include <algorithm>
#include <bit>

namespace wordshard {
namespace {

constexpr std::uint64_t kFewestRounds = 256;
constexpr std::uint64_t kLongestRound = 1 << 20;  // Tokens.
// A row may be used this often between merges, in rounds of up to kShortRound tokens. Longer rounds
// allow more in proportion: a larger corpus still merges each row at least as many times, and sends
// far less for each token.
constexpr double kUsesBetweenMerges = 128;
constexpr double kShortRound = 1 << 16;
// In rounds. Each of its turns is an exchange at a checkpoint.
constexpr double kLongestPeriod = 4096;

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

std::uint64_t StreamSchedule::MostRuns(std::uint64_t rounds, Interval share) const {
  const std::uint64_t starts = share.size() + kRunTokens - 1;  // Of a run that touches the share.
  return std::min(rounds * DivideRoundingUp(starts, rounds_ * kRunTokens),
                  DivideRoundingUp(starts, kRunTokens));
}

std::uint32_t StreamSchedule::MergePeriod(double uses_per_epoch, int replicas) const {
  // The fewer the replicas, the less their summed changes can overshoot.
  const double scale = std::max(1.0, 8.0 / replicas);
  const double allowed =
      scale * kUsesBetweenMerges * std::max(1.0, tokens_per_round() / kShortRound);
  const double period = allowed * static_cast<double>(rounds_) / std::max(uses_per_epoch, 1.0);
  const double merges_per_epoch = replicas > 2 ? 2 : 1;  // For the rarest rows.
  const double longest = std::min(static_cast<double>(rounds_) / merges_per_epoch, kLongestPeriod);
  return std::bit_floor(static_cast<std::uint32_t>(std::clamp(period, 1.0, longest)));
}

}  // namespace wordshard
