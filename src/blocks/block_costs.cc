#include "wordshard/blocks/block_costs.h"

#include <algorithm>
#include <cmath>

#include "wordshard/blocks/block_ring.h"

namespace wordshard {
namespace {

// Core seconds; docs/clusters.md says where they come from.
constexpr double kSecondsOfACell = 26e-12;  // For each byte of its two words' parameters.
constexpr double kSecondsToCountAToken = 0.4e-6;

}  // namespace

Workload WorkloadOf(const BlockMethod& method, std::uint64_t cells, std::uint64_t tokens) {
  const auto blocks = static_cast<double>(method.grid.blocks());
  const auto words = static_cast<double>(method.grid.words());
  const double side_bytes = blocks * static_cast<double>(BlockRing::BlockBytes(method));
  const double work = static_cast<double>(cells) * kSecondsOfACell * 2 * side_bytes / words /
                      static_cast<double>(method.layering.layers());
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
  return {.tokens = static_cast<double>(tokens),
          .words = words,
          .counting = static_cast<double>(tokens) * kSecondsToCountAToken,
          .file_bytes = file_bytes,
          .epoch = epoch};
}

}  // namespace wordshard
