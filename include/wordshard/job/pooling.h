// Makes one process of the ranks on a node. Its threads then share the vocabulary, the model and
// the blocks, and all of them read, write and evaluate, however the job was launched.
#pragma once

#include <functional>

#include "wordshard/job/job.h"

namespace wordshard {

// Collective. The first rank of each node runs `work`, in a job of those ranks that has the
// threads, CPUs and --memory of all. The others sleep, and end as it does: with its exit status or
// its AgreedError. Every rank works under --model-per rank, or if a cgroup keeps their CPUs apart.
int RunPooled(const Communicator& world, const ResourceOptions& options,
              const std::function<int(Job&)>& work);

}  // namespace wordshard
