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
  StreamCosts(std::span<const StreamParameter> parameters, std::uint64_t tokens, std::size_t dim);

  // `threads` are those of the whole job, and `domains` those of each replica.
  [[nodiscard]] EpochCost Epoch(int replicas, int threads, int domains) const;
  // With a replica on each node.
  [[nodiscard]] Workload WholeJob(std::uint64_t words, int epochs) const;

 private:
  // Rows that are used about equally.
  struct Rows {
    double count = 0;
    double uses = 0;  // The mean, in an epoch.
  };

  std::uint64_t tokens_;
  std::size_t dim_;
  double row_count_ = 0;
  double sparse_uses_ = 0;
  std::vector<Rows> rows_;  // The most used first.
};

}  // namespace wordshard
