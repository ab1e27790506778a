// Follows a run on all ranks: its position, loss and speed, and when to save a checkpoint.
#pragma once

#include <array>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "wordshard/base/parallel.h"
#include "wordshard/base/progress.h"
#include "wordshard/checkpoints/checkpoints.h"
#include "wordshard/job/job.h"
#include "wordshard/kernels/loss_sum.h"

namespace wordshard {

// Work that one rank or thread has done.
struct Tally {
  double items = 0;
  LossSum loss;
  void operator+=(const Tally& more) {
    items += more.items;
    loss += more.loss;
  }
};

// A file of JSON lines that the coordinator appends to. With an empty path it does nothing.
class RunLog {
 public:
  // Collective.
  RunLog(const Job& job, const std::string& path);
  void Write(const std::string& object) const;

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

// What a driver needs besides its method and its data.
struct Run {
  Job& job;
  Checkpoints& checkpoints;
  const RunLog& log;
  int epochs = 0;
  bool starts_from_a_model = false;
  std::string remedy_for_no_pairs;
};

// What a run's loss is judged against.
struct Baseline {
  double untrained_loss = 0;    // The mean for a model of zeros.
  bool start_is_worse = false;  // Both sides start at random, which takes an epoch or two to undo.
};

class Monitor {
 public:
  // `items` names what a Tally counts.
  Monitor(const Run& run, const std::string& items, std::uint64_t steps_per_epoch,
          Baseline baseline);

  [[nodiscard]] std::uint64_t step() const { return step_; }
  [[nodiscard]] std::uint64_t total_steps() const { return steps_per_epoch_ * run_.epochs; }
  // The next `most` steps, or fewer if the epoch ends first. Empty when the run is over.
  [[nodiscard]] Interval Next(std::uint64_t most) const;

  // Collective. Records the steps up to `end` as done, and throws if the run has failed. If a
  // checkpoint is due, it calls `save_parameters` as Checkpoints::Save does. Tallies are summed
  // while the next steps run, so ranks seldom wait here. Without `may_save`, a checkpoint stays
  // due.
  void Report(std::uint64_t end, const Tally& tally,
              const std::function<void(Hdf5File*)>& save_parameters, bool may_save = true);

  // Throws what divergence throws, if a value is not finite.
  void CheckFinite(ConstMatrixView parameters) const;
  // The mean of each finished epoch as /loss, with the attribute `untrained`.
  void WriteLosses(Hdf5File& file) const;

 private:
  enum Sum { kItems, kLoss, kTerms, kBytes, kWaiting, kTimeIsUp, kSignalled, kSumCount };

  void Absorb();
  void JudgeEpoch() const;
  [[nodiscard]] std::uint64_t epoch() const { return (step_ - 1) / steps_per_epoch_ + 1; }
  [[nodiscard]] std::string Divergence() const;

  Run run_;
  std::string items_;
  std::uint64_t steps_per_epoch_;
  Baseline baseline_;
  std::uint64_t step_;
  std::vector<double> losses_;
  LossSum epoch_loss_;
  Checkpoints::Need need_ = Checkpoints::Need::kNone;

  std::array<double, kSumCount> sums_{};
  Pending summing_;
  bool unabsorbed_ = false;

  Traffic traffic_at_start_ = TrafficSoFar();
  double items_done_ = 0;
  Stopwatch clock_;
  Stopwatch since_logged_;
  Progress progress_;
};

}  // namespace wordshard
