#include "wordshard/study/side_by_side.h"

#include <sched.h>

#include <algorithm>
#include <set>

#include "study/child_processes.h"
#include "wordshard/base/machine.h"
#include "wordshard/base/progress.h"
#include "wordshard/job/pooling.h"

namespace wordshard {
namespace {

// With less text than this for each, a cell's threads spend much of their time starting and
// waiting.
constexpr std::uint64_t kTokensPerThread = 1'000'000;
constexpr std::uint64_t kProcessBytes = std::uint64_t{64} << 20;

class Lanes {
 public:
  Lanes(const Job& job, ResourceOptions resources, int count)
      : job_(job), count_(count), resources_(std::move(resources)) {
    const int sharers = forks() ? count : 1;
    resources_.threads = job.threads() / sharers;
    resources_.memory.bytes = (job.store_bytes() + job.working_bytes()) / sharers;
  }

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] bool forks() const { return job_.world().size() == 1; }
  // Of this rank.
  [[nodiscard]] int index() const { return job_.world().rank() * count_ / job_.world().size(); }

  // Collective. Runs `work` in the job of this rank's lane, unless the rank sleeps in a pool.
  void Run(const std::function<void(Job&)>& work) const {
    Job lane = MakeJob();
    RunPooled(lane, work);
  }

  // Collective. Whether every lane could hold the largest of the runs at once.
  [[nodiscard]] bool Fit(std::span<const StudyRun> runs, const StudyFolder& folder,
                         std::span<const SavedText> texts) const {
    std::uint64_t largest = 0;
    Run([&](Job& lane) {
      CellTrainer trainer(lane, folder, texts, count_);
      std::set<std::string> planned;
      for (const StudyRun& run : runs) {
        if (!planned.insert(run.cell->label).second) continue;  // Seeds need the same.
        const Footprint needs = trainer.Plan(*run.cell);
        largest = std::max(largest, needs.model_bytes + needs.data_bytes + needs.counting_bytes);
      }
    });
    const std::uint64_t of_rank = (largest + kProcessBytes) * (forks() ? count_ : 1);
    const bool fits = job_.node().Allreduce(of_rank, Reduction::kSum) <= MemoryLimit() / 4 * 3;
    return job_.world().Allreduce(fits ? 1 : 0, Reduction::kMin) != 0;
  }

 private:
  [[nodiscard]] Job MakeJob() const {
    const Observer silent;  // The whole job has given its warnings.
    const Observing observing(silent);
    return {job_.world().Split(index()), resources_};
  }

  const Job& job_;
  int count_;
  ResourceOptions resources_;
};

// As under OMP_PROC_BIND, where every process would bind its threads to the same first cores.
bool ThreadsAreBound() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof(cpus), &cpus) == 0 &&
         CPU_COUNT(&cpus) < std::ssize(AllowedCpus());
}

// It counts finished runs too, so that a resumed study gives its cells the threads that it did.
int LanesWithWork(const Job& job, int most_lanes, std::size_t runs,
                  std::span<const SavedText> texts) {
  const std::uint64_t tokens = std::ranges::max_element(texts, {}, &SavedText::size)->size();
  const std::uint64_t wanted =
      most_lanes > 0 ? most_lanes
                     : job.total_threads() / DivideRoundingUp(tokens, kTokensPerThread);
  const int divisible = job.world().size() > 1 ? job.world().size() : job.threads();
  return static_cast<int>(std::min<std::uint64_t>({wanted, runs, std::uint64_t(divisible)}));
}

void TrainInLanes(const Lanes& lanes, std::span<const StudyRun> runs, const StudyFolder& folder,
                  std::span<const SavedText> texts) {
  const auto train = [&](std::size_t first, std::size_t step) {
    lanes.Run([&](Job& lane) {
      CellTrainer trainer(lane, folder, texts, lanes.count());
      for (std::size_t i = first; i < runs.size(); i += step) trainer.Train(runs[i]);
    });
  };
  if (!lanes.forks()) return train(lanes.index(), lanes.count());
  RunInChildren(
      runs.size(), lanes.count(), [&](std::size_t i) { train(i, runs.size()); },
      [&](std::size_t i, const std::string& cause) { runs[i].RecordFailure(folder, cause); });
}

}  // namespace

bool TrainRuns(Job& job, const ResourceOptions& resources, int most_lanes,
               std::span<const StudyRun> runs, const StudyFolder& folder,
               std::span<const SavedText> texts) {
  const Communicator& world = job.world();
  std::vector<StudyRun> unfinished;
  std::ranges::copy_if(runs, std::back_inserter(unfinished), [&](const StudyRun& run) {
    return OnLastRank(world, [&] { return run.Unfinished(folder); });
  });
  if (unfinished.empty()) return true;
  int count = LanesWithWork(job, most_lanes, runs.size(), texts);
  if (count > 1 && world.size() == 1 && ThreadsAreBound()) {
    job.Say(
        "OpenMP binds its threads here, so cells train one at a time. To train them side by "
        "side, set OMP_PROC_BIND=false.");
    count = 1;
  }
  while (count > 1 && !Lanes(job, resources, count).Fit(unfinished, folder, texts)) count /= 2;
  if (count > 1) {
    job.Say(fmt::format("training up to {} cells side by side", count));
    TrainInLanes(Lanes(job, resources, count), unfinished, folder, texts);
  } else {
    RunPooled(job, [&](Job& pooled) {
      CellTrainer trainer(pooled, folder, texts, 1);
      for (const StudyRun& run : unfinished) trainer.Train(run);
    });
  }
  world.Barrier();
  return !OnLastRank(world, [&] {
    return std::ranges::any_of(unfinished, [&](auto& run) { return run.Unfinished(folder); });
  });
}

}  // namespace wordshard
