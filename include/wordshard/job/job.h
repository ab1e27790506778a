// The ranks, threads and memory that a command runs on. None of it changes what is asked for.
#pragma once

#include <cstdint>
#include <string>

#include "wordshard/base/options.h"
#include "wordshard/comm/communicator.h"
#include "wordshard/store/spill_store.h"

namespace wordshard {

struct ResourceOptions {
  enum class Instructions { kAuto, kAvx2 };

  int threads = 0;
  Instructions instructions = Instructions::kAuto;
  ByteSize memory;
  std::string scratch;

  void Declare(OptionSet& option) {
    option("threads", threads, {1, 4096},
           "Threads in each rank. By default, the rank's share of the CPUs that it may use.");
    option.Choice("instruction-set", instructions, {"auto", "avx2"},
                  "The widest vector instructions to use.");
    option("memory", memory,
           "Memory in each rank for tokens and counts; the rest goes to scratch space. By default, "
           "the ranks of a node share a third of its memory.");
    option("scratch", scratch, "DIR",
           "The folder for scratch space. By default, the first of $TMPDIR, /var/tmp and the "
           "current folder that is on a disk.");
  }
};

class Job {
 public:
  // Collective.
  Job(const Communicator& world, const ResourceOptions& options);

  [[nodiscard]] const Communicator& world() const { return world_; }
  [[nodiscard]] const Communicator& node() const { return node_; }
  [[nodiscard]] int nodes() const { return nodes_; }
  [[nodiscard]] int threads() const { return threads_; }
  // The same on every rank, as is what follows from it.
  [[nodiscard]] int total_threads() const { return total_threads_; }
  // --memory is shared between the store and the buffers that counting works in.
  [[nodiscard]] std::uint64_t store_bytes() const { return memory_ / 2; }
  [[nodiscard]] std::uint64_t working_bytes() const { return memory_ - store_bytes(); }
  [[nodiscard]] SpillStore& store() { return store_; }
  [[nodiscard]] const std::string& scratch_folder() const { return scratch_folder_; }
  // Then what the store spills counts against this node's memory.
  [[nodiscard]] bool scratch_in_memory() const;

  // Prints once, however many ranks call it.
  void Say(std::string_view line) const;

 private:
  Communicator world_;
  Communicator node_;
  int nodes_;
  int threads_;
  int total_threads_;
  std::uint64_t memory_;
  std::string scratch_folder_;
  SpillStore store_;
};

}  // namespace wordshard
