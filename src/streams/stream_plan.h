// How a stream method's run is laid out on a job.
#pragma once

#include "wordshard/streams/merge_schedule.h"
#include "wordshard/streams/replica_exchange.h"
#include "wordshard/streams/stream_driver.h"
#include "wordshard/streams/stream_schedule.h"

namespace wordshard {

struct StreamPlan {
  // Collective.
  StreamPlan(const Job& job, const StreamTask& task);

  [[nodiscard]] bool merges_here() const { return replica.merges && lane.index < lane.count; }

  Communicator sharers;  // Of this rank's replica.
  int replicas;
  MergeLane lane;
  Replica::Plan replica;
  int holders;  // The pairs of a rank and a cache domain that train at once in the whole job.
  StreamSchedule rounds;
  MergeSchedule merges;
  std::uint64_t stride;  // The rounds between two reports, the only points where all threads meet.
  std::uint64_t most_runs;  // Of any rank, in a stride.
};

}  // namespace wordshard
