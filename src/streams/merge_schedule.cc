#include "wordshard/streams/merge_schedule.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "wordshard/text/corpus.h"

namespace wordshard {
namespace {

constexpr std::uint64_t kFewestBeats = 256;
// In tokens. A beat grows beyond these where its threads would have too few runs.
constexpr std::uint64_t kShortBeat = 1 << 16;
constexpr std::uint64_t kBeatOverALink = 1 << 20;
constexpr std::uint64_t kRunsOfAThreadOverALink = 8;
// A row may be used this often between merges, in beats of up to kShortBeat. Longer beats allow
// more in proportion: a larger corpus still merges each row at least as many times, and sends far
// less for each token.
constexpr double kUsesBetweenMerges = 128;
// A merge in memory is never late, and costs in proportion to the domains.
constexpr double kUsesInADomain = 32;
// In a whole run. With fewer, each copy of a rare row learns from too little of the text.
constexpr double kFewestMergesInMemory = 8;
constexpr double kLongestPeriod = 4096;
constexpr double kLongestLead = 3;  // Beats. More would leave a small corpus too few merges.

std::uint64_t BeatTokens(int threads, int replicas) {
  if (replicas == 1) return std::max(kShortBeat, threads * kRunTokens);
  return std::max(kBeatOverALink, threads * kRunTokens * kRunsOfAThreadOverALink);
}

}  // namespace

MergeSchedule::MergeSchedule(std::uint64_t corpus_tokens, int threads, int replicas, int domains,
                             int epochs)
    : threads_(threads),
      beats_(
          std::max(kFewestBeats, DivideRoundingUp(corpus_tokens, BeatTokens(threads, replicas)))),
      runs_(static_cast<double>(corpus_tokens) / static_cast<double>(beats_ * kRunTokens)) {
  // The fewer the replicas, the less their summed changes can overshoot.
  const double few = 8.0 / (replicas > 1 ? replicas : domains);
  const double uses = std::max(kUsesBetweenMerges * few,
                               replicas > 1 ? kUsesBetweenMerges : kUsesInADomain * domains);
  allowed_uses_ = uses * std::max(1.0, runs_ * kRunTokens / kShortBeat);
  double merges_per_epoch = replicas == 2 ? 1 : 2;  // For the rarest rows.
  if (replicas == 1) merges_per_epoch = std::max(merges_per_epoch, kFewestMergesInMemory / epochs);
  longest_period_ = std::min(static_cast<double>(beats_) / merges_per_epoch, kLongestPeriod);
}

std::uint32_t MergeSchedule::Period(double uses_per_epoch) const {
  const double period = allowed_uses_ * static_cast<double>(beats_) / std::max(uses_per_epoch, 1.0);
  return std::bit_floor(static_cast<std::uint32_t>(std::clamp(period, 1.0, longest_period_)));
}

std::uint64_t MergeSchedule::Lead(int threads) const {
  if (threads == 1) return 0;  // It then merges at the same places in every run.
  const double beat = RunsOfABeat(threads);
  return static_cast<std::uint64_t>(
      std::ceil(std::clamp(2.0 * threads, beat / 2, kLongestLead * beat)));
}

double MergeSchedule::MostThreads() const { return std::ceil((1 + kLongestLead) * runs_); }

}  // namespace wordshard
