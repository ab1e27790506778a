#include "wordshard/streams/replica_merger.h"

#include <algorithm>
#include <stdexcept>

#include "wordshard/base/copy.h"

namespace wordshard {
namespace {

constexpr std::size_t kPartnerSamples = 512;
// A resumed run has no estimate yet, and a new one changes too fast for an old estimate.
constexpr std::uint64_t kBeatsThatAllEstimate = 32;
constexpr std::size_t kRowsPerTask = 32;
// Rows whose sums share a cache line are due together.
constexpr std::size_t kRowsPerTurn = kFloatsPerLine;
constexpr std::size_t kMostBytesAtOnce = std::size_t{16} << 20;

// An estimate takes the leader as long as a run or two.
std::uint64_t BeatsPerEstimate(const MergeSchedule& schedule) {
  return static_cast<std::uint64_t>(std::clamp(16 / schedule.RunsOfABeat(1), 4.0, 16.0));
}

}  // namespace

ReplicaMerger::ReplicaMerger(const Communicator& replicas, const MergeSchedule& schedule,
                             Replica& replica, Crew& crew)
    : replica_(replica),
      crew_(crew),
      beats_per_estimate_(BeatsPerEstimate(schedule)),
      rows_by_turn_(2 * schedule.LongestPeriod()),
      has_curvature_(replica.matrices().size()),
      scratch_(crew.threads(), replica.plan().dim) {
  const Replica::Plan& plan = replica.plan();
  // Each thread should renew its part of the sample between estimates.
  const std::size_t samples = DivideRoundingUp(kPartnerSamples, crew.threads());
  const double tokens =
      schedule.RunsOfABeat(1) * kRunTokens * static_cast<double>(beats_per_estimate_);
  const std::size_t interval = 1 + static_cast<std::size_t>(tokens / 4) / samples;
  all_partners_ = Matrix(samples * crew.threads(), plan.dim);
  for (std::uint32_t p = 0; p < plan.parameters.size(); ++p) {
    const StreamParameter& parameter = plan.parameters[p];
    rules_.push_back(parameter.dense
                         ? MergeRule::Mean(plan.dim)
                         : MergeRule(plan.dim, parameter.stiffness, replicas.size() > 1));
    for (int thread = 0; thread < crew.threads(); ++thread) {
      partners_.push_back({{Matrix(samples, plan.dim), 0, interval}});
    }
    for (std::uint32_t row = 0; row < parameter.uses.size(); ++row) {
      if (replicas.size() == 1 && !plan.hot.Has({p, row})) continue;
      const std::uint32_t period = schedule.Period(parameter.uses[row]);
      rows_by_turn_[period + row / kRowsPerTurn % period].push_back({p, row});
    }
  }
  if (replicas.size() > 1) exchange_.emplace(replicas, replica, rules_, crew);
}

void ReplicaMerger::Estimate(std::size_t parameter) {
  std::size_t filled = 0;
  for (int thread = 0; thread < crew_.threads(); ++thread) {
    const PartnerSample& sample = partners(parameter, thread);
    const std::size_t rows = std::min(sample.taken, sample.vectors.rows());
    CopyRange(sample.vectors.view().Slice(0, rows).padded(), all_partners_.row(filled).data());
    filled += rows;
  }
  if (filled > 0) rules_[parameter].Estimate(all_partners_.view().Slice(0, filled));
}

void ReplicaMerger::Start() {
  if (beat_ < kBeatsThatAllEstimate || beat_ % beats_per_estimate_ == 0) {
    for (std::size_t p = 0; p < rules_.size(); ++p) Estimate(p);
  }
  due_.clear();
  for (std::uint32_t period = 1; period < rows_by_turn_.size(); period *= 2) {
    std::ranges::copy(rows_by_turn_[period + beat_ % period], std::back_inserter(due_));
  }
  ++beat_;
  StartDueRows();
}

void ReplicaMerger::StartDueRows() {
  curvatures_.resize(due_.size());
  crew_.Share(due_.size(), kRowsPerTask, [&](Interval batch, int thread) {
    for (std::size_t i = batch.begin; i < batch.end; ++i) {
      if (i + 1 < batch.end) replica_.PrefetchCopies(due_[i + 1]);
      curvatures_[i] = replica_.TakeCurvature(due_[i]);
      replica_.JoinCopies(due_[i], curvatures_[i], rules_[due_[i].parameter],
                          scratch_.row(thread).data());
    }
  });
  if (!exchange_) return;
  exchange_->Start(due_, curvatures_);
  for (std::size_t i = 0; i < due_.size(); ++i) {
    if (curvatures_[i] != 0) has_curvature_[due_[i].parameter] = true;
  }
}

void ReplicaMerger::Reduce() {
  if (exchange_) exchange_->Reduce();
}

void ReplicaMerger::Finish() {
  if (exchange_) exchange_->Finish();
}

void ReplicaMerger::CheckCurvatureIsRecorded() {
  for (const std::vector<RowName>& rows : rows_by_turn_) {
    for (const RowName name : rows) {
      if (has_curvature_[name.parameter] || !exchange_->Changed(name)) continue;
      throw std::logic_error("a row has changed but has no curvature, so replicas cannot merge it");
    }
  }
}

void ReplicaMerger::MergeAll() {
  const std::size_t most_rows = kMostBytesAtOnce / Matrix::Bytes(1, scratch_.columns());
  due_.clear();
  for (const std::vector<RowName>& rows : rows_by_turn_) {
    std::ranges::copy(rows, std::back_inserter(due_));
    if (due_.size() < most_rows && &rows != &rows_by_turn_.back()) continue;
    StartDueRows();
    Reduce();
    Finish();
    due_.clear();
  }
  if (exchange_) CheckCurvatureIsRecorded();
}

}  // namespace wordshard
