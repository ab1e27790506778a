// How a stream method's run is laid out on a job.
#pragma once

#include "wordshard/streams/merge_schedule.h"
#include "wordshard/streams/replica.h"
#include "wordshard/streams/stream_driver.h"
#include "wordshard/streams/stream_schedule.h"

namespace wordshard {

struct StreamPlan {
  // Collective.
  StreamPlan(const Job& job, const StreamTask& task);

  int replicas;
  Replica::Plan replica;
  int holders;  // The cache domains of the whole job.
  StreamSchedule rounds;
  MergeSchedule merges;
  std::uint64_t stride;  // The rounds between two reports, the only points where all threads meet.
};

}  // namespace wordshard
