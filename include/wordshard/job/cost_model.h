// How long a whole job should take on a cluster, from text to file.
#pragma once

#include <functional>

namespace wordshard {

struct Cluster {
  int nodes = 1;
  int cores = 1;  // Of each node.
  double link_gbits = 100;
  double slowness = 1;  // Of a core's training, against the core that the costs were fitted on.
};

// Times are in seconds of one core.
struct EpochCost {
  double work = 0;     // Of the whole job.
  double threads = 1;  // The most that can share it.
  double merging = 0;  // On each node.
  double leader = 0;   // On one thread of each node, in series with the transfers.
  double bytes = 0;    // From each node.
  double trips = 0;    // Messages that must follow each other.
};

struct CountingCost {
  double work = 0;   // Of the whole job.
  double bytes = 0;  // From each node.
};

struct Workload {
  double tokens = 0;                // To read. None for a run from counts.
  double tokens_in_one_stream = 0;  // That only one thread can unpack, as in one .gz file.
  double words = 0;
  std::function<CountingCost(int nodes)> counting;  // Or reading the counts. None for a stream.
  double starting = 0;                              // Core seconds on each node.
  double file_bytes = 0;
  int epochs = 1;
  std::function<EpochCost(const Cluster&)> epoch;
};

struct JobSeconds {
  double reading = 0;  // With any counting.
  double starting = 0;
  double training = 0;
  double writing = 0;
  [[nodiscard]] double total() const { return reading + starting + training + writing; }
};

[[nodiscard]] JobSeconds Predict(const Workload& workload, const Cluster& cluster);
// The speed against one such node's, over the number of nodes.
[[nodiscard]] double Efficiency(const Workload& workload, const Cluster& cluster);

inline constexpr double kWorthwhileEfficiency = 0.8;
// The most nodes like the cluster's that reach that.
[[nodiscard]] int NodesWorthAsking(const Workload& workload, Cluster cluster);

}  // namespace wordshard
