// What a stream method's schedule costs, on any cluster.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wordshard/job/cost_model.h"
#include "wordshard/methods/stream_method.h"

namespace wordshard {

class StreamCosts {
 public:
  StreamCosts(const StreamMethod& method, std::uint64_t tokens, std::size_t dim, int epochs);

  // `threads` are those of the whole job, and `domains` those of each replica.
  [[nodiscard]] EpochCost Epoch(int replicas, int threads, int domains) const;
  // With a replica on each node.
  [[nodiscard]] Workload WholeJob(std::uint64_t words) const;

 private:
  // Rows that are used about equally.
  struct Rows {
    double count = 0;
    double uses = 0;  // The mean, in an epoch.
  };

  std::uint64_t tokens_;
  std::size_t dim_;
  int epochs_;
  double work_;
  double row_count_ = 0;
  std::vector<Rows> rows_;  // The most used first.
};

}  // namespace wordshard
