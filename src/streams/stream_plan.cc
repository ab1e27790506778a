#include "streams/stream_plan.h"

#include <algorithm>

#include "wordshard/base/machine.h"
#include "wordshard/job/hidden_caches.h"
#include "wordshard/streams/stream_costs.h"

namespace wordshard {
namespace {

// Copies cost a small corpus, or the stiff rows of a tree, up to a point of its scores.
bool WorthTimingCaches(const Job& job, const StreamTask& task) {
  constexpr std::uint64_t kFewestTokens = 8'000'000;
  return job.total_threads() > 1 && task.corpus.size >= kFewestTokens &&
         std::ranges::none_of(task.method.parameters(),
                              [](const StreamParameter& rows) { return rows.stiffness > 1; });
}

// Collective.
CacheDomains DomainsOf(const Job& job, const StreamTask& task) {
  // Merging in memory would hold back the threads of a small corpus.
  const bool small = MergeSchedule(task.corpus.size, job.total_threads(), 1, 1).MostThreads() <
                     job.total_threads();
  const int forced = job.cache_domains() == 0 && small ? 1 : job.cache_domains();
  const std::vector<int> cpus = AllowedCpus();
  std::vector<int> labels = CacheLabels(cpus);
  if (forced == 0 && WorthTimingCaches(job, task)) {
    const std::vector<int>& groups = job.cpu_groups();
    for (const int cpu : cpus) labels[cpu] = labels[cpu] * int{kMostTimedCpus} + groups[cpu];
  }
  return {job.threads(), forced, labels};
}

}  // namespace

StreamPlan::StreamPlan(const Job& job, const StreamTask& task)
    : replicas(job.world().size()),
      replica(task.method.parameters(), task.options.dim, DomainsOf(job, task), replicas > 1),
      holders(job.world().Allreduce(replica.domains.count(), Reduction::kSum)),
      rounds(task.corpus.size),
      merges(task.corpus.size, job.total_threads(), replicas, replica.domains.count(),
             task.options.epochs),
      stride(rounds.Stride(job.total_threads())) {}

Footprint FootprintOf(const Job& job, const StreamTask& task) {
  const StreamPlan plan(job, task);
  const Replica::Plan& replica = plan.replica;
  const std::uint64_t tokens = task.corpus.share.size() * sizeof(Token);
  const std::uint64_t base = plan.replicas > 1 ? replica.ModelBytes() : 0;
  const std::uint64_t held =
      replica.domains.count() * task.method.WorkerBytes(plan.holders, plan.replicas > 1);
  std::string layout = fmt::format("{} cop{} of the model; {} rounds in an epoch", plan.replicas,
                                   plan.replicas == 1 ? "y" : "ies", plan.rounds.rounds());
  if (replica.has_copies()) {
    layout += fmt::format("; {} cache domains, each with {} rows of its own",
                          replica.domains.count(), replica.hot.count());
  }
  const StreamCosts costs(task.method, task.corpus.size, replica.dim, task.options.epochs);
  const EpochCost epoch = costs.Epoch(plan.replicas, job.total_threads(), replica.domains.count());
  const auto busy =
      static_cast<std::uint64_t>(std::min<double>(epoch.threads, job.total_threads()));
  const auto busy_here = EvenShare(busy, job.world().rank(), job.world().size()).size();
  return {.layout = layout,
          .words = task.corpus.vocabulary.size(),
          .model_bytes = replica.Bytes() + base + held + task.method.TableBytes(),
          .data_bytes = std::min(tokens, job.store_bytes()),
          .scratch_bytes = tokens - std::min(tokens, job.store_bytes()),
          .epoch_traffic_bytes = static_cast<std::uint64_t>(epoch.bytes * plan.replicas),
          .busy_threads = static_cast<int>(busy_here),
          .workload = costs.WholeJob(task.corpus.vocabulary.size())};
}

}  // namespace wordshard
