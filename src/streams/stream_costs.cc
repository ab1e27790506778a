#include "wordshard/streams/stream_costs.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "wordshard/streams/merge_schedule.h"
#include "wordshard/streams/replica.h"
#include "wordshard/streams/stream_schedule.h"

namespace wordshard {
namespace {

// Core seconds for each value of a row; docs/clusters.md says where they come from.
constexpr double kSecondsOfAnExchange = 3e-9;
constexpr double kSecondsOfAJoin = 1e-9;  // For each domain.
constexpr double kSecondsOfStarting = 2e-9;
// What only the leader does in a beat: estimates, lists of rows, and waking the others.
constexpr double kLeaderSeconds = 150e-6;
constexpr int kCoresOfADomain = 8;

}  // namespace

StreamCosts::StreamCosts(const StreamMethod& method, std::uint64_t tokens, std::size_t dim,
                         int epochs)
    : tokens_(tokens), dim_(dim), epochs_(epochs), work_(method.EpochSeconds()) {
  constexpr int kDroppedBits = 18;  // That leaves 32 classes for each doubling.
  std::vector<Rows> classes(std::size_t{1} << (32 - kDroppedBits));
  for (const StreamParameter& parameter : method.parameters()) {
    for (const float uses : parameter.uses) {
      Rows& rows = classes[std::bit_cast<std::uint32_t>(uses) >> kDroppedBits];
      ++rows.count;
      rows.uses += uses;
    }
    row_count_ += static_cast<double>(parameter.uses.size());
  }
  for (auto rows = classes.rbegin(); rows != classes.rend(); ++rows) {
    if (rows->count > 0) rows_.push_back({rows->count, rows->uses / rows->count});
  }
}

EpochCost StreamCosts::Epoch(int replicas, int threads, int domains) const {
  const auto width = static_cast<double>(PaddedWidth(dim_));
  const StreamSchedule rounds(tokens_);
  const double stride_runs =
      static_cast<double>(rounds.Stride(threads)) * rounds.tokens_per_round() / kRunTokens;
  EpochCost cost = {.work = work_, .threads = std::ceil(stride_runs)};
  if (replicas == 1 && domains == 1) return cost;

  const MergeSchedule schedule(tokens_, threads, replicas, domains, epochs_);
  const auto beats = static_cast<double>(schedule.beats());
  cost.threads = std::min(cost.threads, std::max<double>(schedule.MostThreads(), replicas));
  cost.leader = beats * kLeaderSeconds;
  cost.trips = replicas > 1 ? 2 * beats : 0;
  double hot_left = domains > 1 ? static_cast<double>(HotRows::Most(dim_)) : 0;
  for (const auto [count, uses] : rows_) {
    const double period = schedule.Period(uses);
    const double merges = beats / period;
    const double hot = HotRows::AreWorthCopies(uses, domains) ? std::min(count, hot_left) : 0;
    hot_left -= hot;
    cost.merging += hot * merges * domains * width * kSecondsOfAJoin;
    if (replicas == 1) continue;
    // A replica of a small corpus has no run in some periods.
    const double trained = std::min(1.0, period * schedule.RunsOfABeat(threads) / replicas);
    const double used_by_one = -trained * std::expm1(-uses / merges / trained / replicas);
    const double used_by_any = -trained * std::expm1(-uses / merges / trained);
    const double changes = (used_by_one + used_by_any) * width;
    cost.merging += count * merges * changes / 2 * kSecondsOfAnExchange;
    cost.bytes += count * merges * (2 * sizeof(float) + changes * sizeof(Bfloat16)) *
                  (replicas - 1) / replicas;
  }
  return cost;
}

Workload StreamCosts::WholeJob(std::uint64_t words) const {
  const double values = row_count_ * static_cast<double>(dim_);
  return {.tokens = static_cast<double>(tokens_),
          .words = static_cast<double>(words),
          .starting = values * kSecondsOfStarting,
          .file_bytes = values * sizeof(float),
          .epochs = epochs_,
          .epoch = [costs = *this](const Cluster& cluster) {
            return costs.Epoch(cluster.nodes, cluster.nodes * cluster.cores,
                               std::max(1, cluster.cores / kCoresOfADomain));
          }};
}

}  // namespace wordshard
