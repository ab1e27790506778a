// What a block method's schedule costs, on any cluster.
#pragma once

#include "wordshard/job/cost_model.h"
#include "wordshard/methods/block_method.h"

namespace wordshard {

// For one epoch, with a rank on each node. `tokens` are those to count.
[[nodiscard]] Workload WorkloadOf(const BlockMethod& method, std::uint64_t cells,
                                  std::uint64_t tokens);

}  // namespace wordshard
