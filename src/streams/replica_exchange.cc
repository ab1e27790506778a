#include "wordshard/streams/replica_exchange.h"

#include <algorithm>
#include <utility>

#include "wordshard/base/copy.h"

namespace wordshard {
namespace {

constexpr std::size_t kRowsPerTask = 64;
constexpr std::size_t kFewestRowsInAShare = 64;  // Few rows then take few messages.
constexpr int kChangesTag = 1;
constexpr int kMergedTag = 2;

}  // namespace

ReplicaExchange::ReplicaExchange(Communicator replicas, Replica& replica,
                                 std::span<const MergeRule> rules, Crew& crew)
    : replicas_(std::move(replicas)),
      replica_(replica),
      rules_(rules),
      crew_(crew),
      width_(replica.matrices()[0].stride()),
      scratch_(crew.threads(), width_),
      own_(replicas_.size()),
      received_(replicas_.size()),
      merged_(replicas_.size()) {
  for (const MatrixView rows : replica.matrices()) {
    const MatrixView base = bases_.emplace_back(rows.rows(), rows.columns()).view();
    crew.Share(rows.rows(), 4096, [&](Interval batch, int /*thread*/) {
      CopyRange(rows.Slice(batch.begin, batch.size()).padded(), base.row(batch.begin).data());
    });
  }
}

float* ReplicaExchange::Base(RowName name) { return bases_[name.parameter].row(name.row).data(); }

bool ReplicaExchange::Changed(RowName name) {
  const std::span<const float> row = replica_.matrices()[name.parameter].row(name.row);
  return !std::equal(row.begin(), row.end(), Base(name));
}

int ReplicaExchange::ReducerOf(std::size_t share) const {
  return static_cast<int>((first_reducer_ + share) % replicas_.size());
}

RowChanges& ReplicaExchange::ChangesFrom(int replica) {
  return replica == replicas_.rank() ? own_[our_share_] : received_[replica];
}

void ReplicaExchange::Start(std::span<const RowName> due, std::span<const float> curvatures) {
  const int replicas = replicas_.size();
  due_ = due;
  first_reducer_ = ReducerOf(shares_);
  share_rows_ = std::max(kFewestRowsInAShare, DivideRoundingUp(due.size(), replicas));
  shares_ = DivideRoundingUp(due.size(), share_rows_);
  our_share_ = (replicas_.rank() + replicas - first_reducer_) % replicas;
  for (std::size_t share = 0; share < shares_; ++share) {
    const std::size_t first = share * share_rows_;
    RowChanges& own = own_[share];
    own.Reset(std::min(share_rows_, due.size() - first), width_);
    merged_[share].Reset(own.rows(), width_);
    for (std::size_t i = 0; i < own.rows(); ++i) own.SetCurvature(i, curvatures[first + i]);
    own.PlaceChanges();
  }
  crew_.Share(due.size(), kRowsPerTask, [&](Interval batch, int /*thread*/) {
    for (std::size_t i = batch.begin; i < batch.end; ++i) {
      Bfloat16* const change = own_[i / share_rows_].change(i % share_rows_);
      if (change == nullptr) continue;
      PackDifference(replica_.matrices()[due[i].parameter].row(due[i].row).data(), Base(due[i]),
                     change, width_);
    }
  });
  for (int step = 1; step < replicas; ++step) {
    const std::size_t share = (our_share_ + step) % replicas;
    const int peer = ReducerOf(share);
    if (our_share_ < shares_) {
      received_[peer].Reset(own_[our_share_].rows(), width_);
      transfers_.Add(replicas_.Receive(received_[peer].bytes(), peer, kChangesTag));
    }
    if (share < shares_) transfers_.Add(replicas_.Send(own_[share].bytes(), peer, kChangesTag));
  }
}

void ReplicaExchange::SumChanges() {
  RowChanges& merged = merged_[our_share_];
  for (RowChanges& changes : received_) changes.PlaceChanges();
  for (std::size_t i = 0; i < merged.rows(); ++i) {
    float curvature = 0;
    for (int from = 0; from < replicas_.size(); ++from) curvature += ChangesFrom(from).curvature(i);
    merged.SetCurvature(i, curvature);
  }
  merged.PlaceChanges();
  crew_.Share(merged.rows(), 1 + kRowsPerTask / replicas_.size(), [&](Interval batch, int thread) {
    float* const sum = scratch_.row(thread).data();
    for (std::size_t i = batch.begin; i < batch.end; ++i) {
      if (merged.change(i) == nullptr) continue;
      std::fill_n(sum, width_, 0);
      int users = 0;
      for (int from = 0; from < replicas_.size(); ++from) {
        const Bfloat16* const change = ChangesFrom(from).change(i);
        if (change == nullptr) continue;
        AddPackedRow(change, sum, width_);
        ++users;
      }
      rules_[due_[our_share_ * share_rows_ + i].parameter].Apply(sum, merged.curvature(i), users);
      PackRow(sum, merged.change(i), width_);
    }
  });
}

void ReplicaExchange::Reduce() {
  transfers_.Wait();
  if (our_share_ < shares_) SumChanges();
  for (int step = 1; step < replicas_.size(); ++step) {
    const std::size_t share = (our_share_ + step) % replicas_.size();
    const int peer = ReducerOf(share);
    if (share < shares_)
      transfers_.Add(replicas_.Receive(merged_[share].bytes(), peer, kMergedTag));
    if (our_share_ < shares_) {
      transfers_.Add(replicas_.Send(merged_[our_share_].bytes(), peer, kMergedTag));
    }
  }
}

void ReplicaExchange::Finish() {
  transfers_.Wait();
  for (std::size_t share = 0; share < shares_; ++share) merged_[share].PlaceChanges();
  const std::vector<Bfloat16> no_change(width_);
  crew_.Share(due_.size(), kRowsPerTask, [&](Interval batch, int thread) {
    for (std::size_t i = batch.begin; i < batch.end; ++i) {
      const Bfloat16* const merged = merged_[i / share_rows_].change(i % share_rows_);
      const Bfloat16* const own = own_[i / share_rows_].change(i % share_rows_);
      if (merged == nullptr) continue;
      replica_.Correct(due_[i], merged, own != nullptr ? own : no_change.data(), Base(due_[i]),
                       scratch_.row(thread).data());
    }
  });
}

}  // namespace wordshard
