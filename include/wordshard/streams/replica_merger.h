// Merges the rows that are due: among the cache domains of a replica, and then among replicas.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "wordshard/streams/merge_schedule.h"
#include "wordshard/streams/replica_exchange.h"

namespace wordshard {

// For the crew's leader. A beat is Start, Reduce and Finish, which are collective over `replicas`.
class ReplicaMerger {
 public:
  // Every replica's matrices, and their copies, must be equal now.
  ReplicaMerger(const Communicator& replicas, const MergeSchedule& schedule, Replica& replica,
                Crew& crew);

  [[nodiscard]] PartnerSample& partners(std::size_t parameter, int thread) {
    return partners_[parameter * crew_.threads() + thread];
  }

  void Start();
  // Whether Reduce or Finish can go on without waiting.
  bool Poll() { return !exchange_ || exchange_->Poll(); }
  void Reduce();
  void Finish();
  // All three steps, for every row. Nothing may be training.
  void MergeAll();

 private:
  struct alignas(64) Partners : PartnerSample {};

  void StartDueRows();
  void Estimate(std::size_t parameter);
  // Only rows with curvature are sent, so a method that records none would lose its changes.
  void CheckCurvatureIsRecorded();

  Replica& replica_;
  Crew& crew_;
  std::vector<MergeRule> rules_;
  std::vector<Partners> partners_;
  Matrix all_partners_;
  std::uint64_t beats_per_estimate_;
  std::vector<std::vector<RowName>> rows_by_turn_;  // At period + beat % period.
  std::optional<ReplicaExchange> exchange_;

  std::uint64_t beat_ = 0;
  std::vector<bool> has_curvature_;  // By parameter.
  std::vector<RowName> due_;
  std::vector<float> curvatures_;
  Matrix scratch_;  // A row for each thread.
};

}  // namespace wordshard
