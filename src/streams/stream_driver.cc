#include "wordshard/streams/stream_driver.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <numeric>

#include "streams/stream_plan.h"
#include "wordshard/base/copy.h"
#include "wordshard/store/matrix_output.h"
#include "wordshard/streams/replica_merger.h"
#include "wordshard/streams/run_pool.h"

namespace wordshard {
namespace {

constexpr std::size_t kRowsPerTask = 1024;
// For each holder. A flush is costly, and changes the bits.
constexpr double kTokensBetweenFlushes = 1 << 24;
// Measuring it in every window would take an eighth of the time.
constexpr std::size_t kCurvatureInterval = 8;

class StreamDriver {
 public:
  StreamDriver(const Run& run, const StreamTask& task)
      : job_(run.job),
        task_(task),
        plan_(job_, task),
        pool_(task.corpus.tokens, job_.threads()),
        monitor_(run, "words", plan_.rounds.rounds(), {task.method.UntrainedLoss()}),
        replica_(plan_.replica),
        crew_(job_.threads()),
        threads_(job_.threads()) {
    const CacheDomains& domains = plan_.replica.domains;
    task.method.SetWorkers(plan_.holders, plan_.replicas > 1);
    flush_rounds_ = 1 + static_cast<std::uint64_t>(kTokensBetweenFlushes * plan_.holders /
                                                   plan_.rounds.tokens_per_round());
    job_.world().Together([&] {
      for (std::size_t p = 0; p < matrices().size(); ++p) Fill(p, run.checkpoints.resumed());
    });
    replica_.FillCopies();
    if (plan_.replica.merges) merger_.emplace(job_.world(), plan_.merges, replica_, crew_);
    for (Thread& thread : threads_) thread.workers.resize(domains.count());
    job_.world().Barrier();
  }

  std::optional<Hdf5File> Train(const std::string& output) {
    while (monitor_.step() < monitor_.total_steps()) {
      const Interval rounds = monitor_.Next(plan_.stride);
      const Tally tally = TrainRounds(rounds);
      const bool flushes = FlushIsDue(rounds);
      if (flushes) Flush();
      const auto save = [&](Hdf5File* file) {
        if (!flushes) Flush();
        Settle([&] {
          for (std::size_t p = 0; p < matrices().size(); ++p) {
            WriteRowsInOrder(*file, Name(p), matrices()[p], StoredOrder(p), job_.threads());
          }
        });
      };
      // One thread's bits must not depend on when it saves.
      monitor_.Report(rounds.end, tally, save, flushes || job_.total_threads() > 1);
    }
    std::optional<Hdf5File> file;
    Settle([&] {
      task_.method.Save(matrices(), file.emplace(Hdf5File::Create(output, "model")));
      monitor_.WriteLosses(*file);
    });
    return file;
  }

 private:
  struct alignas(64) Thread {
    std::vector<std::unique_ptr<StreamWorker>> workers;  // For the domains that it has been in.
    Tally tally;
  };

  std::span<const MatrixView> matrices() const { return replica_.matrices(); }

  std::string Name(std::size_t parameter) const {
    return "parameters/" + task_.method.parameters()[parameter].name;
  }

  std::vector<std::uint32_t> StoredOrder(std::size_t parameter) const {
    const RowOrder given = task_.method.parameters()[parameter].stored_order;
    std::vector<std::uint32_t> order(matrices()[parameter].rows());
    std::iota(order.begin(), order.end(), 0);
    CopyRange(given, order.begin());
    return order;
  }

  void Fill(std::size_t parameter, const Hdf5File* resumed) const {
    const MatrixView matrix = matrices()[parameter];
    if (resumed == nullptr) {
      return ParallelBatches(job_.threads(), matrix.rows(), kRowsPerTask, [&](Interval rows, int) {
        task_.method.Initialize(parameter, matrix, rows);
      });
    }
    const std::vector<std::uint32_t> order = StoredOrder(parameter);
    const DatasetReader reader =
        resumed->OpenForThreads<float>(Name(parameter), {matrix.rows(), matrix.columns()});
    Matrix buffers(job_.threads() * kRowsPerTask, matrix.columns());
    ParallelBatches(job_.threads(), matrix.rows(), kRowsPerTask, [&](Interval rows, int thread) {
      const MatrixView read = buffers.view().Slice(thread * kRowsPerTask, rows.size());
      const std::uint64_t first = rows.begin;
      reader.ReadRows(first, read);
      for (std::size_t i = 0; i < read.rows(); ++i) {
        CopyRange(read.row(i), matrix.row(order[first + i]).begin());
      }
    });
  }

  Tally TrainRounds(Interval rounds) {
    std::vector<TextRun> runs;
    for (std::uint64_t round = rounds.begin; round < rounds.end; ++round) {
      for (const Interval tokens : plan_.rounds.Runs(round, task_.corpus.share)) {
        runs.push_back({round, tokens});
      }
    }
    pool_.Fill(std::move(runs));
    allowed_ = 0;
    crew_.Run([&] { Lead(rounds); }, [&](int thread) { return TrainRun(thread, allowed_); });
    Tally tally;
    for (Thread& thread : threads_) tally += std::exchange(thread.tally, {});
    return tally;
  }

  // The leader merges in step with the runs that are taken. The others wait only if they get too
  // far ahead of it.
  void Lead(Interval rounds) {
    const auto beats_before = [&](std::uint64_t round) {
      return round * plan_.merges.beats() / plan_.rounds.rounds();
    };
    const std::uint64_t due = beats_before(rounds.end) - beats_before(rounds.begin);
    const std::uint64_t beats = plan_.replica.merges ? std::max<std::uint64_t>(due, 1) : 1;
    const auto place = [&](std::uint64_t halves) { return pool_.places() * halves / (2 * beats); };
    const std::uint64_t lead = plan_.merges.Lead(job_.threads());
    for (std::uint64_t beat = 0; beat < beats; ++beat) {
      allowed_ = place(2 * beat + 2) + lead;
      crew_.Wake();
      if (merger_) merger_->Start();
      TrainUntil(place(2 * beat + 1));
      if (merger_) merger_->Reduce();
      TrainUntil(place(2 * beat + 2));
      if (merger_) merger_->Finish();
    }
  }

  void TrainUntil(std::uint64_t place) {
    const auto arrived = [&] { return !merger_ || merger_->Poll(); };
    while (TrainRun(0, place)) arrived();
    // A lone thread waits, so that it always merges at the same places.
    while (job_.threads() > 1 && !arrived() && TrainRun(0, allowed_)) continue;
  }

  // Returns whether there was a run before that place in the pool.
  bool TrainRun(int thread, std::uint64_t end) {
    ThrowIfCancelled();
    const std::optional<RunPool::Taken> taken = pool_.Take(end, thread);
    if (!taken) return false;
    const auto& [run, tokens] = *taken;
    const double left =
        1 - static_cast<double>(run.round) / static_cast<double>(monitor_.total_steps());
    Rng rng({static_cast<std::uint64_t>(task_.options.seed), StableHash("run"), run.round,
             run.positions.begin});
    const auto rate = static_cast<float>(task_.options.learning_rate * left);
    threads_[thread].tally +=
        {static_cast<double>(tokens.size()), WorkerOf(thread).Train(tokens, rate, rng)};
    return true;
  }

  StreamWorker& WorkerOf(int thread) {
    const int domain = plan_.replica.domains.Of(thread, sched_getcpu());
    std::unique_ptr<StreamWorker>& worker = threads_[thread].workers[domain];
    if (worker) return *worker;
    std::vector<TrainedMatrix> trained = replica_.TrainedBy(thread, domain);
    for (std::size_t p = 0; merger_ && p < trained.size(); ++p) {
      trained[p].partners = &merger_->partners(p, thread);
      // Between replicas, a row's curvature also says that it must be sent.
      if (plan_.replicas == 1) trained[p].curvature_interval = kCurvatureInterval;
    }
    worker = task_.method.MakeWorker(trained);
    return *worker;
  }

  bool FlushIsDue(Interval rounds) const {
    const std::uint64_t first = rounds.begin % plan_.rounds.rounds();
    const std::uint64_t end = first + rounds.size();
    return end == plan_.rounds.rounds() || first / flush_rounds_ != end / flush_rounds_;
  }

  void Flush() {
    ParallelFor(job_.threads(), threads_.size(), [&](std::size_t i, int /*thread*/) {
      for (const auto& worker : threads_[i].workers) {
        if (worker) worker->Flush();
      }
    });
  }

  // Brings the replicas together, and holds them still while the last rank runs `write`.
  void Settle(const std::function<void()>& write) {
    if (merger_) merger_->MergeAll();
    job_.world().Together([&] {
      if (!job_.world().is_last()) return;
      for (const MatrixView matrix : matrices()) {
        ParallelBatches(job_.threads(), matrix.rows(), kRowsPerTask, [&](Interval rows, int) {
          monitor_.CheckFinite(matrix.Slice(rows.begin, rows.size()));
        });
      }
      write();
    });
  }

  Job& job_;
  const StreamTask& task_;
  StreamPlan plan_;
  RunPool pool_;
  Monitor monitor_;
  Replica replica_;
  Crew crew_;
  std::optional<ReplicaMerger> merger_;
  std::vector<Thread> threads_;
  std::uint64_t flush_rounds_ = 1;
  std::atomic<std::uint64_t> allowed_ = 0;  // The place in the pool at which threads must stop.
};

}  // namespace

std::optional<Hdf5File> TrainStream(const Run& run, const StreamTask& task,
                                    const std::string& output) {
  return StreamDriver(run, task).Train(output);
}

}  // namespace wordshard
