#include "wordshard/streams/replica_merger.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace wordshard {
namespace {

constexpr std::size_t kCurvatureSize = sizeof(float) / sizeof(Bfloat16);
constexpr std::size_t kPartnerSamples = 512;
constexpr std::uint64_t kRoundsPerEstimate = 4;
constexpr std::size_t kRowsPerTask = 256;
// Lanes take rows in groups, so that each has its part of every round.
constexpr std::uint32_t kGroupRows = 128;
constexpr int kChangesTag = 1;
constexpr int kMergedTag = 2;

// Zero marks a row that was not used, whose change is then left unwritten.
float CurvatureIn(const Bfloat16* record) {
  float curvature = 0;
  std::memcpy(&curvature, record, sizeof(curvature));
  return curvature;
}

void SetCurvature(Bfloat16* record, float curvature) {
  std::memcpy(record, &curvature, sizeof(curvature));
}

}  // namespace

std::size_t ReplicaMerger::BytesPerRow(std::size_t dim) {
  return (kCurvatureSize + PaddedWidth(dim)) * sizeof(Bfloat16);
}

ReplicaMerger::ReplicaMerger(Communicator replicas, MergeLane lane, int threads,
                             const StreamSchedule& schedule,
                             std::span<const StreamParameter> parameters,
                             std::span<TrainedMatrix> matrices)
    : replicas_(std::move(replicas)),
      lane_(lane),
      threads_(threads),
      width_(matrices[0].rows.stride()),
      record_size_(kCurvatureSize + width_),
      rows_by_turn_(2 * schedule.LongestPeriod(replicas_.size())),
      ever_sent_(parameters.size()),
      received_(replicas_.size()),
      sums_(threads, width_) {
  // One thread of each rank samples, and should renew the sample between estimates.
  const double tokens_per_estimate =
      schedule.tokens_per_round() * kRoundsPerEstimate / (replicas_.size() * lane.count * threads);
  const std::size_t interval =
      1 + static_cast<std::size_t>(tokens_per_estimate / 4) / kPartnerSamples;
  tracked_.reserve(parameters.size());
  for (std::uint32_t p = 0; p < parameters.size(); ++p) {
    const MatrixView rows = matrices[p].rows;
    Tracked& tracked = tracked_.emplace_back(Tracked{
        matrices[p],
        Matrix(DivideRoundingUp(rows.rows(), kGroupRows * lane.count) * kGroupRows, rows.columns()),
        MergeRule(rows.columns(), parameters[p].stiffness),
        {Matrix(kPartnerSamples, rows.columns()), 0, interval}});
    matrices[p].partners = &tracked.partners;
    for (std::uint32_t row = 0; row < rows.rows(); ++row) {
      if (static_cast<int>(row / kGroupRows) % lane.count != lane.index) continue;
      std::ranges::copy(rows.row(row), Base({p, row}));
      const std::uint32_t period = schedule.MergePeriod(parameters[p].uses[row], replicas_.size());
      rows_by_turn_[period + PlaceInLane(row) % period].push_back({p, row});
    }
  }
}

std::size_t ReplicaMerger::PlaceInLane(std::uint32_t row) const {
  return row / kGroupRows / lane_.count * kGroupRows + row % kGroupRows;
}

float* ReplicaMerger::Base(RowName name) {
  return tracked_[name.parameter].base.row(PlaceInLane(name.row)).data();
}

Interval ReplicaMerger::ShareOf(int replica) const {
  return EvenShare(due_.size(), replica, replicas_.size());
}

std::span<Bfloat16> ReplicaMerger::Records(std::vector<Bfloat16>& buffer, Interval rows) const {
  if (buffer.size() < rows.end * record_size_) buffer.resize(rows.end * record_size_);
  return std::span(buffer).subspan(rows.begin * record_size_, rows.size() * record_size_);
}

void ReplicaMerger::Start(std::uint64_t round) {
  due_.clear();
  for (std::uint32_t period = 1; period < rows_by_turn_.size(); period *= 2) {
    std::ranges::copy(rows_by_turn_[period + round % period], std::back_inserter(due_));
  }
  SendDueRows();
  // A resumed run has no estimate yet, and a new one changes too fast for an old estimate.
  if (++rounds_started_ > 8 * kRoundsPerEstimate && round % kRoundsPerEstimate != 0) return;
  for (Tracked& tracked : tracked_) {
    const PartnerSample& sample = tracked.partners;
    if (sample.taken == 0) continue;
    tracked.rule.Estimate(sample.vectors.view().Slice(0, std::min(sample.taken, kPartnerSamples)));
  }
}

void ReplicaMerger::SendDueRows() {
  Bfloat16* const records = Records(own_, {0, due_.size()}).data();
  ParallelBatches(threads_, due_.size(), kRowsPerTask, [&](Interval batch, int /*thread*/) {
    for (std::size_t i = batch.begin; i < batch.end; ++i) {
      const TrainedMatrix& matrix = tracked_[due_[i].parameter].matrix;
      const float curvature = std::exchange(matrix.curvature[due_[i].row], 0);
      Bfloat16* const record = records + i * record_size_;
      SetCurvature(record, curvature);
      if (curvature == 0) continue;
      PackDifference(matrix.rows.row(due_[i].row).data(), Base(due_[i]), record + kCurvatureSize,
                     width_);
    }
  });
  for (std::size_t i = 0; i < due_.size(); ++i) {
    if (!ever_sent_[due_[i].parameter])
      ever_sent_[due_[i].parameter] = CurvatureIn(records + i * record_size_) != 0;
  }
  const Interval ours = {0, ShareOf(replicas_.rank()).size()};
  for (int step = 1; step < replicas_.size(); ++step) {
    const int peer = (replicas_.rank() + step) % replicas_.size();
    transfers_.Add(replicas_.Receive(std::as_writable_bytes(Records(received_[peer], ours)), peer,
                                     kChangesTag));
    transfers_.Add(replicas_.Send(std::as_bytes(Records(own_, ShareOf(peer))), peer, kChangesTag));
  }
}

void ReplicaMerger::Reduce() {
  transfers_.Wait();
  const Interval ours = ShareOf(replicas_.rank());
  Bfloat16* const merged = Records(merged_, {0, due_.size()}).data();
  ParallelBatches(threads_, ours.size(), kRowsPerTask, [&](Interval batch, int thread) {
    float* const sum = sums_.row(thread).data();
    for (std::size_t i = batch.begin; i < batch.end; ++i) {
      const std::size_t place = ours.begin + i;
      std::fill_n(sum, width_, 0);
      float curvature = 0;
      int users = 0;
      for (int replica = 0; replica < replicas_.size(); ++replica) {
        const Bfloat16* const record = replica == replicas_.rank()
                                           ? &own_[place * record_size_]
                                           : &received_[replica][i * record_size_];
        if (CurvatureIn(record) == 0) continue;
        curvature += CurvatureIn(record);
        ++users;
        AddPackedRow(record + kCurvatureSize, sum, width_);
      }
      tracked_[due_[place].parameter].rule.Apply(sum, curvature, users);
      SetCurvature(merged + place * record_size_, curvature);
      PackRow(sum, merged + place * record_size_ + kCurvatureSize, width_);
    }
  });
  for (int step = 1; step < replicas_.size(); ++step) {
    const int peer = (replicas_.rank() + step) % replicas_.size();
    transfers_.Add(replicas_.Receive(std::as_writable_bytes(Records(merged_, ShareOf(peer))), peer,
                                     kMergedTag));
    transfers_.Add(replicas_.Send(std::as_bytes(Records(merged_, ours)), peer, kMergedTag));
  }
}

void ReplicaMerger::Finish() {
  transfers_.Wait();
  const std::vector<Bfloat16> no_change(width_);
  ParallelBatches(threads_, due_.size(), kRowsPerTask, [&](Interval batch, int /*thread*/) {
    for (std::size_t i = batch.begin; i < batch.end; ++i) {
      const Bfloat16* const merged = &merged_[i * record_size_];
      const Bfloat16* const own = &own_[i * record_size_];
      if (CurvatureIn(merged) == 0) continue;
      ApplyMergedChange(
          merged + kCurvatureSize, CurvatureIn(own) == 0 ? no_change.data() : own + kCurvatureSize,
          Base(due_[i]), tracked_[due_[i].parameter].matrix.rows.row(due_[i].row).data(), width_);
    }
  });
}

void ReplicaMerger::CheckCurvatureIsRecorded() {
  for (const std::vector<RowName>& rows : rows_by_turn_) {
    for (const RowName name : rows) {
      const TrainedMatrix& matrix = tracked_[name.parameter].matrix;
      if (matrix.curvature[name.row] != 0 || ever_sent_[name.parameter]) continue;
      const std::span<const float> row = matrix.rows.row(name.row);
      if (std::equal(row.begin(), row.end(), Base(name))) continue;
      throw std::logic_error("a row has changed but has no curvature, so replicas cannot merge it");
    }
  }
}

void ReplicaMerger::MergeAll() {
  CheckCurvatureIsRecorded();
  for (const std::vector<RowName>& rows : rows_by_turn_) {
    due_ = rows;
    SendDueRows();
    Reduce();
    Finish();
  }
}

}  // namespace wordshard
