#include "wordshard/job/job.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "wordshard/base/machine.h"
#include "wordshard/base/progress.h"
#include "wordshard/base/strings.h"
#include "wordshard/job/hidden_caches.h"
#include "wordshard/kernels/instruction_set.h"

namespace wordshard {
namespace {

// Collective. For each CPU, how many of the node's ranks may use it.
std::vector<int> UsersOfCpus(const Communicator& node) {
  const std::vector<int> cpus = AllowedCpus();
  std::vector<int> users(node.Allreduce(cpus.back(), Reduction::kMax) + 1);
  for (const int cpu : cpus) users[cpu] = 1;
  node.StartAllreduce(std::span(users), Reduction::kSum).Wait();
  return users;
}

// Collective. A CPU that several ranks may use counts as a fraction for each.
int FairShareOfCpus(const Communicator& node) {
  const std::vector<int> users = UsersOfCpus(node);
  double share = 0;
  for (const int cpu : AllowedCpus()) share += 1.0 / users[cpu];
  share = std::min(share, CpuQuota() / node.size());
  if (const char* granted = std::getenv("SLURM_CPUS_PER_TASK")) {
    share = std::min(share, ParseNumber<double>(granted).value_or(share));
  }
  return std::max(1, static_cast<int>(share + 0.01));
}

std::string ScratchFolder(const ResourceOptions& options) {
  if (!options.scratch.empty()) return options.scratch;
  const char* temporary = std::getenv("TMPDIR");
  // slurm points an unset TMPDIR at /tmp, which is often held in memory.
  std::vector<std::string> folders = {temporary != nullptr ? temporary : "", "/var/tmp", "."};
  std::erase_if(folders, [](const auto& path) { return access(path.c_str(), W_OK | X_OK) != 0; });
  if (folders.empty()) return "/var/tmp";
  const auto on_disk = std::ranges::find_if_not(folders, IsHeldInMemory);
  return on_disk != folders.end() ? *on_disk : folders.front();
}

}  // namespace

std::vector<int> CpusOf(const Communicator& ranks) {
  const std::vector<int> users = UsersOfCpus(ranks);
  std::vector<int> cpus;
  for (int cpu = 0; cpu < std::ssize(users); ++cpu) {
    if (users[cpu] > 0) cpus.push_back(cpu);
  }
  return cpus;
}

Job::Job(const Communicator& world, const ResourceOptions& options)
    : world_(world),
      node_(world.SplitByNode()),
      nodes_(world.Allreduce(node_.is_coordinator() ? 1 : 0, Reduction::kSum)),
      model_per_(options.model_per),
      threads_(options.threads > 0 ? options.threads : FairShareOfCpus(node_)),
      total_threads_(world.Allreduce(threads_, Reduction::kSum)),
      cache_domains_(options.cache_domains),
      memory_(options.memory.bytes > 0
                  ? options.memory.bytes
                  : world.Allreduce(MemoryLimit() / 3 / node_.size(), Reduction::kMin)),
      scratch_folder_(ScratchFolder(options)),
      store_(std::in_place, store_bytes(), scratch_folder_) {
  if (options.instructions == ResourceOptions::Instructions::kAvx2) UseAtMostAvx2();
  world.Together([&] {
    if (options.scratch.empty() || std::filesystem::is_directory(options.scratch)) return;
    throw Error("--scratch '{}' is not a folder.", options.scratch);
  });
  if (const std::size_t cpus = AllowedCpus().size(); threads_ > static_cast<int>(cpus)) {
    Say(fmt::format(
        "warning: {} threads will share {} CPU{}. To give a rank more, use 'mpirun --bind-to none' "
        "or 'srun --cpus-per-task'.",
        threads_, cpus, cpus == 1 ? "" : "s"));
  }
}

Job::Job(const Job& whole, const Communicator& workers, int pooled, int threads)
    : world_(workers),
      node_(workers.SplitByNode()),
      nodes_(whole.nodes_),
      model_per_(whole.model_per_),
      threads_(threads),
      launched_ranks_(whole.world_.size()),
      launched_threads_(whole.threads_),
      lenders_(whole.node_.size() - node_.size()),
      total_threads_(whole.total_threads_),
      cache_domains_(whole.cache_domains_),
      memory_(workers.Allreduce(whole.memory_ * pooled, Reduction::kMin)),
      scratch_folder_(whole.scratch_folder_),
      store_(std::in_place, store_bytes(), scratch_folder_) {}

const std::vector<int>& Job::cpu_groups() const {
  if (!cpu_groups_.empty()) return cpu_groups_;
  const std::vector<int> cpus = CpusOf(node_);
  cpu_groups_ = node_.is_coordinator() ? GroupByLatency(cpus) : std::vector<int>(cpus.back() + 1);
  node_.Broadcast(std::as_writable_bytes(std::span(cpu_groups_)), 0);
  return cpu_groups_;
}

// Reading and counting need some room, however large the starting model is.
std::uint64_t Job::free_bytes() const {
  return std::max(memory_ - std::min(memory_, set_aside_), memory_ / 8);
}

void Job::SetAside(std::uint64_t bytes) {
  if (std::exchange(set_aside_, bytes) == bytes) return;
  if (store_->bytes_in_memory() + store_->bytes_spilled() > 0) return;  // Its blobs must last.
  store_.emplace(store_bytes(), scratch_folder_);
}

bool Job::scratch_in_memory() const { return IsHeldInMemory(scratch_folder_); }

void Job::Say(std::string_view line) const {
  if (world_.is_coordinator()) wordshard::Say(line);
}

}  // namespace wordshard
