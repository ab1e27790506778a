// Makes one process of the ranks on a node. Its threads then share the vocabulary, the model and
// the blocks, and all of them read, write and evaluate, however the job was launched.
#pragma once

#include <functional>
#include <span>

#include "wordshard/job/job.h"

namespace wordshard {

// How many ranks a pool needs at least, given each node's number of them. Pools get equal shares
// of the work, so a node with many more ranks than another forms several.
[[nodiscard]] int FewestInAPool(std::span<const int> ranks_of_nodes);

// Collective. The first rank of each pool runs `work`, in a job of those ranks that has the
// threads, CPUs and --memory of all. The others sleep, and end as it does, by returning or with its
// AgreedError. Every rank works under --model-per rank, or if their CPUs or memory are kept apart.
void RunPooled(Job& launched, const std::function<void(Job&)>& work);

}  // namespace wordshard
