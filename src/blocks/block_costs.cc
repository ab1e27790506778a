#include "wordshard/blocks/block_costs.h"

#include <algorithm>
#include <cmath>

#include "wordshard/blocks/block_ring.h"

namespace wordshard {
namespace {

// Core seconds; docs/clusters.md says where they come from.
constexpr double kSecondsToCountAPair = 2e-9;
constexpr double kSecondsToSumACell = 25e-9;  // Or to read it from a file.
constexpr double kBytesOfASentCell = 5;

}  // namespace

Workload WorkloadOf(const BlockMethod& method, std::uint64_t cells, std::uint64_t tokens) {
  const auto blocks = static_cast<double>(method.grid.blocks());
  const auto words = static_cast<double>(method.grid.words());
  const double side_bytes = blocks * static_cast<double>(BlockRing::BlockBytes(method));
  const double work = method.EpochSeconds(static_cast<double>(cells));
  double file_bytes = 0;
  for (const WordMatrix& output : method.outputs) {
    file_bytes += words * static_cast<double>(output.columns * sizeof(float));
  }
  const double threads_per_block = method.threads_per_block;
  const auto epoch = [=](const Cluster& cluster) {
    // The node with the most row blocks sets the pace.
    const double most_owned = std::ceil(blocks / cluster.nodes);
    const double busy = std::min<double>(cluster.cores, most_owned * threads_per_block);
    const bool rotates = cluster.nodes > 1;
    return EpochCost{.work = work,
                     .threads = busy * blocks / most_owned,
                     .bytes = rotates ? side_bytes : 0,
                     .trips = rotates ? blocks : 0};
  };
  const auto counting = [pairs = static_cast<double>(tokens * method.layering.pairs()),
                         cells = static_cast<double>(cells)](int nodes) {
    // A node's part of the text has more than its share of the cells, and sends nearly all.
    const double sent = pairs > 0 && nodes > 1 ? std::min(pairs, cells * std::pow(nodes, 0.3)) : 0;
    return CountingCost{.work = pairs * kSecondsToCountAPair + (cells + sent) * kSecondsToSumACell,
                        .bytes = sent * kBytesOfASentCell / nodes};
  };
  return {.tokens = static_cast<double>(tokens),
          .words = words,
          .counting = counting,
          .file_bytes = file_bytes,
          .epoch = epoch};
}

}  // namespace wordshard
