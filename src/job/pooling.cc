#include "wordshard/job/pooling.h"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <thread>

#include "wordshard/base/machine.h"
#include "wordshard/base/parallel.h"

namespace wordshard {
namespace {

struct Ending {
  enum Kind : int { kReturned, kFailed, kStopped };
  Kind kind = kReturned;
  int status = 0;
  std::string message;
};

Ending EndingOf(Job& job, const std::function<int(Job&)>& work) {
  try {
    return {.status = work(job)};
  } catch (const StoppedAtCheckpoint& stop) {
    return {.kind = Ending::kStopped, .message = stop.what()};
  } catch (const std::exception& error) {
    if (job.world().size() > 1 && dynamic_cast<const AgreedError*>(&error) == nullptr) throw;
    return {.kind = Ending::kFailed, .message = Explain(error)};
  }
}

pid_t working_process = 0;

// Collective. USR1 asks for a checkpoint whichever rank it reaches.
void PassOnCheckpointSignals(const Communicator& node) {
  struct stat own_ids = {};  // In containers of their own, ranks do not know each other's ids.
  stat("/proc/self/ns/pid", &own_ids);
  std::array<std::uint64_t, 2> first = {own_ids.st_ino, static_cast<std::uint64_t>(getpid())};
  node.Broadcast(std::as_writable_bytes(std::span(first)), 0);
  if (node.is_coordinator() || first[0] != own_ids.st_ino || own_ids.st_ino == 0) return;
  working_process = static_cast<pid_t>(first[1]);
  std::signal(SIGUSR1, [](int signal) { kill(working_process, signal); });
}

// Collective. Only the node's first rank gives an ending.
int EndTogether(const Communicator& node, Ending ending) {
  std::array<int, 2> shared = {ending.kind, ending.status};
  Pending news = node.StartAllreduce(std::span<int>(shared), Reduction::kMax);
  // Pending::Wait polls too often for a wait of hours on CPUs that are in use.
  while (!news.Poll()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  if (shared[0] == Ending::kReturned) return shared[1];
  node.Broadcast(ending.message, 0);
  if (shared[0] == Ending::kStopped) throw StoppedAtCheckpoint("{}", ending.message);
  throw AgreedError("{}", ending.message);
}

}  // namespace

int RunPooled(const Communicator& world, const ResourceOptions& options,
              const std::function<int(Job&)>& work) {
  Job launched(world, options);
  if (options.model_per == ModelPer::kRank || world.size() == launched.nodes()) {
    return work(launched);
  }
  const Communicator& node = launched.node();
  const std::vector<int> cpus = launched.CpusOfNode();
  const bool works = node.is_coordinator();
  if (world.Allreduce(works && !MayRunOn(cpus) ? 1 : 0, Reduction::kMax) != 0) {
    launched.Say(
        "warning: a rank may not use the CPUs of its node's other ranks, so each works as a node "
        "would. One rank on each node, with threads, needs less memory and time.");
    return work(launched);
  }
  const int threads = node.Allreduce(launched.threads(), Reduction::kSum);
  const Communicator workers = world.Split(works ? 0 : 1);
  PassOnCheckpointSignals(node);
  if (!works) return EndTogether(node, {});

  if (cpus != AllowedCpus()) MoveThreadsTo(cpus);
  Job pooled(launched, workers, threads);
  return EndTogether(node, EndingOf(pooled, work));
}

}  // namespace wordshard
