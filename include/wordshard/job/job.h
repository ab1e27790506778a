// The ranks, threads and memory that a command runs on. None of it changes what is asked for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "wordshard/base/options.h"
#include "wordshard/comm/communicator.h"
#include "wordshard/store/spill_store.h"

namespace wordshard {

enum class ModelPer { kNode, kRank };

struct ResourceOptions {
  enum class Instructions { kAuto, kAvx2 };

  int threads = 0;
  ModelPer model_per = ModelPer::kNode;
  int cache_domains = 0;
  Instructions instructions = Instructions::kAuto;
  ByteSize memory;
  std::string scratch;

  void Declare(OptionSet& option) {
    option("threads", threads, {1, 4096},
           "Threads in each rank. By default, the rank's share of the CPUs that it may use.");
    option.Choice("model-per", model_per, {"node", "rank"},
                  "Whether the ranks of a node pool their threads and memory in one process, or "
                  "each works as a node would.");
    option("cache-domains", cache_domains, {1, 64},
           "How many groups of the threads that share a model each get a copy of its most used "
           "rows. By default, one for each L3 cache and NUMA node.");
    option.Choice("instruction-set", instructions, {"auto", "avx2"},
                  "The widest vector instructions to use.");
    option("memory", memory,
           "Memory in each rank for --init, tokens and counts; the rest goes to scratch space. By "
           "default, the ranks of a node share a third of its memory.");
    option("scratch", scratch, "DIR",
           "The folder for scratch space. By default, the first of $TMPDIR, /var/tmp and the "
           "current folder that is on a disk.");
  }
};

// Thrown on every rank by a run that has saved its state and was told to stop.
class StoppedAtCheckpoint : public AgreedError {
 public:
  using AgreedError::AgreedError;
};

// Collective over ranks of one node. The CPUs that any of them may use.
[[nodiscard]] std::vector<int> CpusOf(const Communicator& ranks);

class Job {
 public:
  // Collective.
  Job(const Communicator& world, const ResourceOptions& options);
  // Collective over `workers`, which are some of the whole's ranks. This one has the threads, and
  // the memory of `pooled` ranks.
  Job(const Job& whole, const Communicator& workers, int pooled, int threads);

  [[nodiscard]] const Communicator& world() const { return world_; }
  [[nodiscard]] const Communicator& node() const { return node_; }
  [[nodiscard]] int nodes() const { return nodes_; }
  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] ModelPer model_per() const { return model_per_; }
  // As the job was launched, before any pooling.
  [[nodiscard]] int launched_ranks() const { return launched_ranks_; }
  [[nodiscard]] int launched_threads() const { return launched_threads_; }
  // The node's ranks that sleep while others have their threads.
  [[nodiscard]] int lenders() const { return lenders_; }
  // The same on every rank, as is what follows from it.
  [[nodiscard]] int total_threads() const { return total_threads_; }
  // 0 unless the user has given it.
  [[nodiscard]] int cache_domains() const { return cache_domains_; }
  // Collective. GroupByLatency of the CPUs of this node's ranks. It is timed once, so that a plan
  // holds.
  [[nodiscard]] const std::vector<int>& cpu_groups() const;
  [[nodiscard]] std::uint64_t memory() const { return memory_; }
  // Counts a starting model against --memory. Every rank gives the same, before using the store.
  void SetAside(std::uint64_t bytes);
  [[nodiscard]] std::uint64_t bytes_set_aside() const { return set_aside_; }
  // The rest of --memory is shared between the store and the buffers that counting works in.
  [[nodiscard]] std::uint64_t store_bytes() const { return free_bytes() / 2; }
  [[nodiscard]] std::uint64_t working_bytes() const { return free_bytes() - store_bytes(); }
  [[nodiscard]] SpillStore& store() { return *store_; }
  [[nodiscard]] const std::string& scratch_folder() const { return scratch_folder_; }
  // Then what the store spills counts against this node's memory.
  [[nodiscard]] bool scratch_in_memory() const;

  // Prints once, however many ranks call it.
  void Say(std::string_view line) const;

 private:
  [[nodiscard]] std::uint64_t free_bytes() const;

  Communicator world_;
  Communicator node_;
  int nodes_;
  ModelPer model_per_;
  int threads_;
  int launched_ranks_ = world_.size();
  int launched_threads_ = threads_;
  int lenders_ = 0;
  int total_threads_;
  int cache_domains_;
  mutable std::vector<int> cpu_groups_;
  std::uint64_t memory_;
  std::uint64_t set_aside_ = 0;
  std::string scratch_folder_;
  std::optional<SpillStore> store_;
};

}  // namespace wordshard
