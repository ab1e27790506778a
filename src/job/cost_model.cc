#include "wordshard/job/cost_model.h"

#include <algorithm>
#include <cstdint>

namespace wordshard {
namespace {

// docs/clusters.md says where these come from.
constexpr double kSecondsToReadAToken = 30e-9;
constexpr double kSecondsToUnpackAToken = 20e-9;
// On one thread of every node: ranking a word, its tables, and writing it.
constexpr double kSerialSecondsOfAWord = 0.5e-6;
constexpr double kWrittenBytesPerSecond = 1e9;
constexpr double kSecondsToStartMpi = 0.3;
constexpr double kSecondsOfATrip = 30e-6;
constexpr int kMostNodes = 1024;

}  // namespace

JobSeconds Predict(const Workload& workload, const Cluster& cluster) {
  const double cores = cluster.nodes * cluster.cores;
  const double link = cluster.link_gbits * 1e9 / 8;
  const bool several = cluster.nodes > 1;
  const EpochCost epoch = workload.epoch(cluster);
  // Threads train while changes travel, so the slower of the two sets the pace.
  const double computing =
      epoch.work * cluster.slowness / std::min(cores, epoch.threads) + epoch.leader / cluster.cores;
  const double passing = epoch.leader + epoch.bytes / link + epoch.trips * kSecondsOfATrip;
  const CountingCost counting =
      workload.counting ? workload.counting(cluster.nodes) : CountingCost();
  const double dealing =
      several ? workload.tokens * sizeof(std::uint32_t) / cluster.nodes / link : 0;
  return {
      .reading = std::max(workload.tokens * kSecondsToReadAToken / cores,
                          workload.tokens_in_one_stream * kSecondsToUnpackAToken) +
                 dealing + counting.work / cores + counting.bytes / link,
      .starting = (several ? kSecondsToStartMpi : 0) + workload.words * kSerialSecondsOfAWord +
                  workload.starting / cluster.cores,
      .training = workload.epochs * (epoch.merging / cluster.cores + std::max(computing, passing)),
      .writing = workload.file_bytes / kWrittenBytesPerSecond +
                 (several ? workload.file_bytes / link : 0)};
}

double Efficiency(const Workload& workload, const Cluster& cluster) {
  return Predict(workload, {1, cluster.cores, cluster.link_gbits, cluster.slowness}).total() /
         Predict(workload, cluster).total() / cluster.nodes;
}

int NodesWorthAsking(const Workload& workload, Cluster cluster) {
  cluster.nodes = 2;
  while (cluster.nodes <= kMostNodes && Efficiency(workload, cluster) >= kWorthwhileEfficiency) {
    ++cluster.nodes;
  }
  return cluster.nodes - 1;
}

}  // namespace wordshard
