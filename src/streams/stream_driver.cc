#include "wordshard/streams/stream_driver.h"

#include <algorithm>
#include <numeric>

#include "wordshard/comm/shared_memory.h"
#include "wordshard/streams/replica_merger.h"
#include "wordshard/streams/run_pool.h"

namespace wordshard {
namespace {

// How the ranks are grouped into copies of the model.
struct Replicas {
  // Collective.
  Replicas(const Job& job, ModelPer model_per)
      : sharers(model_per == ModelPer::kNode ? job.node() : job.world().Split(job.world().rank())),
        count(model_per == ModelPer::kNode ? job.nodes() : job.world().size()),
        lane{sharers.rank(), job.world().Allreduce(sharers.size(), Reduction::kMin)} {}

  [[nodiscard]] bool merges_here() const { return count > 1 && lane.index < lane.count; }

  Communicator sharers;
  int count;
  MergeLane lane;
};

// How much is trained between two reports.
struct Stride {
  // Collective.
  Stride(const Job& job, const Replicas& replicas, const StreamSchedule& schedule, Interval share) {
    // With nothing to merge, rounds are taken several at once, so that threads seldom wait.
    constexpr double kTokensPerThread = 1 << 18;
    const auto filling = static_cast<std::uint64_t>(kTokensPerThread * job.total_threads() /
                                                    schedule.tokens_per_round());
    rounds = replicas.count > 1 ? 1 : std::min(1 + filling, schedule.rounds() / 4);
    most_runs = job.world().Allreduce(schedule.MostRuns(rounds, share), Reduction::kMax);
  }

  std::uint64_t rounds;
  std::uint64_t most_runs;  // Of any rank.
};

class StreamDriver {
 public:
  StreamDriver(const Run& run, const StreamTask& task)
      : job_(run.job),
        task_(task),
        schedule_(task.corpus.size),
        replicas_(run.job, task.model_per),
        stride_(job_, replicas_, schedule_, task.corpus.share),
        // Ranks that merge have their own exchanges to wait for, and keep to their own text.
        pool_(replicas_.count == 1 ? replicas_.sharers : job_.world().Split(job_.world().rank()),
              stride_.most_runs),
        monitor_(run, "words", schedule_.rounds(), {task.method.UntrainedLoss()}) {
    task.method.SetWorkers(job_.world().size(), replicas_.count > 1);
    Allocate(run.checkpoints.resumed());
    const Communicator lane = job_.world().Split(replicas_.lane.index);
    if (replicas_.merges_here()) {
      merger_.emplace(lane, replicas_.lane, job_.threads(), schedule_, task.method.parameters(),
                      matrices_);
    }
    for (int thread = 0; thread < job_.threads(); ++thread) {
      threads_.push_back({task.method.MakeWorker(matrices_)});
      for (TrainedMatrix& matrix : matrices_) matrix.partners = nullptr;  // The first one samples.
    }
    job_.world().Barrier();
  }

  std::optional<Hdf5File> Train(const std::string& output) {
    while (monitor_.step() < monitor_.total_steps()) {
      const Interval rounds = monitor_.Next(stride_.rounds);
      monitor_.Report(rounds.end, TrainRounds(rounds), [&](Hdf5File* file) {
        Settle([&] {
          for (std::size_t p = 0; p < views_.size(); ++p) {
            file->WriteMatrix(Name(p), views_[p], StoredOrder(p));
          }
        });
      });
    }
    std::optional<Hdf5File> file;
    Settle([&] {
      task_.method.Save(views_, file.emplace(Hdf5File::Create(output, "model")));
      monitor_.WriteLosses(*file);
    });
    return file;
  }

 private:
  struct alignas(64) Thread {
    std::unique_ptr<StreamWorker> worker;
    Tally tally;
  };

  std::string Name(std::size_t parameter) const {
    return "parameters/" + task_.method.parameters()[parameter].name;
  }

  std::vector<std::uint32_t> StoredOrder(std::size_t parameter) const {
    const RowOrder given = task_.method.parameters()[parameter].stored_order;
    std::vector<std::uint32_t> order(views_[parameter].rows());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::copy(given, order.begin());
    return order;
  }

  void Allocate(const Hdf5File* resumed) {
    const Communicator& sharers = replicas_.sharers;
    for (const StreamParameter& parameter : task_.method.parameters()) {
      const std::size_t rows = parameter.uses.size();
      views_.push_back(memory_.emplace_back(sharers, rows, task_.options.dim).view());
      TrainedMatrix& matrix = matrices_.emplace_back(TrainedMatrix{views_.back()});
      if (replicas_.count > 1)
        matrix.curvature = memory_.emplace_back(sharers, 1, rows).view().data();
    }
    job_.world().Together([&] {
      for (std::size_t p = 0; p < views_.size(); ++p) {
        const Interval share = EvenShare(views_[p].rows(), sharers.rank(), sharers.size());
        if (resumed != nullptr) {
          const std::vector<std::uint32_t> order = StoredOrder(p);
          resumed->ReadRows(Name(p), {share.begin}, views_[p],
                            RowOrder(order).subspan(share.begin, share.size()));
          continue;
        }
        ParallelBatches(job_.threads(), share.size(), 4096, [&](Interval rows, int /*thread*/) {
          task_.method.Initialize(p, views_[p], {share.begin + rows.begin, share.begin + rows.end});
        });
      }
    });
  }

  Tally TrainRounds(Interval rounds) {
    std::vector<TextRun> runs;
    for (std::uint64_t round = rounds.begin; round < rounds.end; ++round) {
      for (const Interval tokens : schedule_.Runs(round, task_.corpus.share)) {
        runs.push_back({round, tokens});
      }
    }
    if (merger_) {
      merger_->Start(rounds.begin);
      TrainRuns(std::span(runs).first(runs.size() / 2));
      merger_->Reduce();
      TrainRuns(std::span(runs).subspan(runs.size() / 2));
      merger_->Finish();
    } else {
      TrainRuns(runs);
    }
    ParallelFor(job_.threads(), threads_.size(),
                [&](std::size_t i, int /*thread*/) { threads_[i].worker->Flush(); });
    Tally tally;
    for (Thread& thread : threads_) tally += std::exchange(thread.tally, {});
    return tally;
  }

  void TrainRuns(std::span<const TextRun> runs) {
    pool_.Fill(runs, task_.corpus.tokens, job_.threads());
    ParallelFor(job_.threads(), threads_.size(), [&](std::size_t /*index*/, int thread) {
      while (const auto taken = pool_.Take()) {
        TrainRun(taken->run, taken->tokens, threads_[thread]);
        if (thread == 0 && merger_) merger_->Poll();
      }
    });
  }

  void TrainRun(TextRun run, std::span<const Token> tokens, Thread& thread) const {
    const double left =
        1 - static_cast<double>(run.round) / static_cast<double>(monitor_.total_steps());
    Rng rng({static_cast<std::uint64_t>(task_.options.seed), StableHash("run"), run.round,
             run.positions.begin});
    const auto rate = static_cast<float>(task_.options.learning_rate * left);
    thread.tally += {static_cast<double>(tokens.size()), thread.worker->Train(tokens, rate, rng)};
  }

  // Brings the replicas together, and holds them still while the last rank runs `write`.
  void Settle(const std::function<void()>& write) {
    job_.world().Barrier();
    if (merger_) merger_->MergeAll();
    job_.world().Barrier();
    job_.world().Together([&] {
      if (!job_.world().is_last()) return;
      for (const MatrixView matrix : views_) monitor_.CheckFinite(matrix);
      write();
    });
  }

  Job& job_;
  const StreamTask& task_;
  StreamSchedule schedule_;
  Replicas replicas_;
  Stride stride_;
  RunPool pool_;
  Monitor monitor_;
  std::vector<SharedMemory> memory_;
  std::vector<MatrixView> views_;
  std::vector<TrainedMatrix> matrices_;
  std::optional<ReplicaMerger> merger_;
  std::vector<Thread> threads_;
};

}  // namespace

Footprint FootprintOf(const Job& job, const StreamTask& task) {
  const Replicas replicas(job, task.model_per);
  const StreamSchedule schedule(task.corpus.size);
  std::uint64_t model_bytes = 0;
  double merges_per_epoch = 0;
  for (const StreamParameter& parameter : task.method.parameters()) {
    model_bytes += Matrix::Bytes(parameter.uses.size(), task.options.dim);
    for (const float uses : parameter.uses) {
      merges_per_epoch +=
          static_cast<double>(schedule.rounds()) / schedule.MergePeriod(uses, replicas.count);
    }
  }
  const std::uint64_t tokens = task.corpus.share.size() * sizeof(Token);
  const std::uint64_t pool_bytes =
      RunPool::Bytes(Stride(job, replicas, schedule, task.corpus.share).most_runs);
  const bool shared = replicas.sharers.size() > 1;
  const std::uint64_t base = replicas.merges_here() ? model_bytes / replicas.lane.count : 0;
  const auto row_bytes = static_cast<double>(ReplicaMerger::BytesPerRow(task.options.dim));
  return {.layout = fmt::format("{} cop{} of the model; {} rounds in an epoch", replicas.count,
                                replicas.count == 1 ? "y" : "ies", schedule.rounds()),
          .words = task.corpus.vocabulary.size(),
          .model_bytes = (shared ? 0 : model_bytes + pool_bytes) + base,
          .node_shared_bytes = shared ? model_bytes + replicas.sharers.size() * pool_bytes : 0,
          .data_bytes = std::min(tokens, job.store_bytes()),
          .scratch_bytes = tokens - std::min(tokens, job.store_bytes()),
          .epoch_traffic_bytes = static_cast<std::uint64_t>(2.0 * (replicas.count - 1) *
                                                            merges_per_epoch * row_bytes)};
}

std::optional<Hdf5File> TrainStream(const Run& run, const StreamTask& task,
                                    const std::string& output) {
  return StreamDriver(run, task).Train(output);
}

}  // namespace wordshard
