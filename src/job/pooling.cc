#include "wordshard/job/pooling.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <numeric>
#include <thread>

#include "wordshard/base/machine.h"
#include "wordshard/base/parallel.h"
#include "wordshard/job/cost_model.h"

namespace wordshard {
namespace {

struct Ending {
  enum Kind : int { kReturned, kFailed, kStopped };
  int kind = kReturned;
  std::string message;
};

Ending EndingOf(Job& job, const std::function<void(Job&)>& work) {
  try {
    work(job);
    return {};
  } catch (const StoppedAtCheckpoint& stop) {
    return {Ending::kStopped, stop.what()};
  } catch (const std::exception& error) {
    if (!job.world().AllKnow(error)) throw;
    return {Ending::kFailed, Explain(error)};
  }
}

// While it lasts, a USR1 that reaches a sleeping rank goes on to the one that can save.
class SignalRelay {
 public:
  // Collective.
  explicit SignalRelay(const Communicator& pool) {
    sigaction(SIGUSR1, nullptr, &before_);
    struct stat own_ids = {};  // In containers of their own, ranks do not know each other's ids.
    stat("/proc/self/ns/pid", &own_ids);
    std::array<std::uint64_t, 2> first = {own_ids.st_ino, static_cast<std::uint64_t>(getpid())};
    pool.Broadcast(std::as_writable_bytes(std::span(first)), 0);
    if (pool.is_coordinator() || first[0] != own_ids.st_ino || own_ids.st_ino == 0) return;
    working_process = static_cast<pid_t>(first[1]);
    std::signal(SIGUSR1, [](int signal) { kill(working_process, signal); });
  }
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;
  ~SignalRelay() { sigaction(SIGUSR1, &before_, nullptr); }

 private:
  static inline pid_t working_process = 0;
  struct sigaction before_ = {};
};

// Collective. Only the pool's first rank gives an ending.
void EndTogether(const Communicator& pool, Ending ending) {
  Pending news = pool.StartAllreduce(std::span(&ending.kind, 1), Reduction::kMax);
  // Pending::Wait polls too often for a wait of hours on CPUs that are in use.
  while (!news.Poll()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  if (ending.kind == Ending::kReturned) return;
  pool.Broadcast(ending.message, 0);
  if (ending.kind == Ending::kStopped) throw StoppedAtCheckpoint("{}", ending.message);
  throw AgreedError("{}", ending.message);
}

// Collective. The ranks that pool with this one.
Communicator PoolOf(const Job& job) {
  const Communicator& world = job.world();
  const Communicator& node = job.node();
  std::vector<int> ranks_of_nodes(world.size());
  if (node.is_coordinator()) ranks_of_nodes[world.rank()] = node.size();
  world.StartAllreduce(std::span(ranks_of_nodes), Reduction::kSum).Wait();
  std::erase(ranks_of_nodes, 0);
  const int pools = node.size() / FewestInAPool(ranks_of_nodes);
  Communicator pool = node.Split(node.rank() * pools / node.size());

  const std::vector<int> cpus = CpusOf(pool);
  const bool apart =
      pool.size() > 1 && pool.is_coordinator() && (!MayRunOn(cpus) || MemoryIsConfined());
  if (world.Allreduce(apart ? 1 : 0, Reduction::kMax) == 0) return pool;
  job.Say(
      "warning: a rank may not use the CPUs or memory of its node's other ranks, so each works as "
      "a node would. One rank on each node, with threads, needs less memory and time.");
  return {};
}

}  // namespace

int FewestInAPool(std::span<const int> ranks_of_nodes) {
  const int all = std::reduce(ranks_of_nodes.begin(), ranks_of_nodes.end());
  for (int fewest = std::ranges::min(ranks_of_nodes);; --fewest) {
    int pools = 0;
    int smallest = all;  // It sets the pace.
    for (const int ranks : ranks_of_nodes) {
      pools += ranks / fewest;
      smallest = std::min(smallest, ranks / (ranks / fewest));
    }
    if (pools * smallest >= kWorthwhileEfficiency * all) return fewest;
  }
}

void RunPooled(Job& launched, const std::function<void(Job&)>& work) {
  const Communicator& world = launched.world();
  if (launched.model_per() == ModelPer::kRank || world.size() == launched.nodes()) {
    return work(launched);
  }
  const Communicator pool = PoolOf(launched);
  const std::vector<int> cpus = CpusOf(pool);
  const int threads = pool.Allreduce(launched.threads(), Reduction::kSum);
  const Communicator workers = world.Split(pool.is_coordinator() ? 0 : 1);
  const SignalRelay relay(pool);
  if (!pool.is_coordinator()) return EndTogether(pool, {});

  if (cpus != AllowedCpus()) MoveThreadsTo(cpus);
  Job pooled(launched, workers, pool.size(), threads);
  EndTogether(pool, EndingOf(pooled, work));
}

}  // namespace wordshard
