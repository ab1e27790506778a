// Keeps the replicas of a model together, by an allreduce of their changes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wordshard/comm/communicator.h"
#include "wordshard/kernels/rows.h"
#include "wordshard/methods/stream_method.h"
#include "wordshard/streams/merge_rule.h"
#include "wordshard/streams/stream_schedule.h"

namespace wordshard {

// Where several ranks share a replica, each merges its own part of the rows.
struct MergeLane {
  int index = 0;
  int count = 1;
};

// Each due row goes to one replica, which applies the merge rule and sends the result to all.
// Training goes on between Start, Reduce and Finish, which are collective over `replicas`. Changes
// travel as bfloat16; what rounding leaves out stays in the row and goes with its next change.
class ReplicaMerger {
 public:
  // Every replica's matrices must be equal now. Sets their `partners`.
  ReplicaMerger(Communicator replicas, MergeLane lane, int threads, const StreamSchedule& schedule,
                std::span<const StreamParameter> parameters, std::span<TrainedMatrix> matrices);

  void Start(std::uint64_t round);
  void Poll() { transfers_.Poll(); }
  void Reduce();
  void Finish();
  // All three steps, for every row.
  void MergeAll();

  // What one row takes in a message.
  [[nodiscard]] static std::size_t BytesPerRow(std::size_t dim);

 private:
  struct Tracked {
    TrainedMatrix matrix;
    Matrix base;  // This lane's rows as they were last merged.
    MergeRule rule;
    PartnerSample partners;
  };
  struct RowName {
    std::uint32_t parameter;
    std::uint32_t row;
  };

  [[nodiscard]] std::size_t PlaceInLane(std::uint32_t row) const;
  [[nodiscard]] float* Base(RowName name);
  [[nodiscard]] Interval ShareOf(int replica) const;
  [[nodiscard]] std::span<Bfloat16> Records(std::vector<Bfloat16>& buffer, Interval rows) const;
  void SendDueRows();
  // Only rows with curvature are sent, so a method that records none would lose its changes.
  void CheckCurvatureIsRecorded();

  Communicator replicas_;
  MergeLane lane_;
  int threads_;
  std::size_t width_;
  std::size_t record_size_;  // A row's curvature, then its change.
  std::vector<Tracked> tracked_;
  std::vector<std::vector<RowName>> rows_by_turn_;  // At period + round % period.

  std::uint64_t rounds_started_ = 0;
  std::vector<bool> ever_sent_;  // By parameter.
  std::vector<RowName> due_;
  std::vector<Bfloat16> own_;
  std::vector<std::vector<Bfloat16>> received_;  // By replica: their changes to our share.
  std::vector<Bfloat16> merged_;
  Matrix sums_;  // A row for each thread.
  Pending transfers_;
};

}  // namespace wordshard
