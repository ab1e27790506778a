// Keeps the replicas of a model together, by an allreduce of their changes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wordshard/comm/communicator.h"
#include "wordshard/streams/crew.h"
#include "wordshard/streams/replica.h"
#include "wordshard/streams/row_changes.h"

namespace wordshard {

// Each due row goes to one replica, which applies the merge rule and sends the result to all.
// Training goes on between and beside Start, Reduce and Finish, which are collective. Changes
// travel as bfloat16; what rounding leaves out stays in the row and goes with its next change.
class ReplicaExchange {
 public:
  // Every replica's matrices must be equal now. `rules` are by parameter.
  ReplicaExchange(Communicator replicas, Replica& replica, std::span<const MergeRule> rules,
                  Crew& crew);

  // The rows' copies must have been joined. `due` must last until Finish.
  void Start(std::span<const RowName> due, std::span<const float> curvatures);
  // Whether Reduce or Finish can go on without waiting.
  bool Poll() { return transfers_.Poll(); }
  void Reduce();
  void Finish();

  // Whether the row differs from what it was last merged to.
  [[nodiscard]] bool Changed(RowName name);

 private:
  [[nodiscard]] float* Base(RowName name);
  [[nodiscard]] int ReducerOf(std::size_t share) const;
  [[nodiscard]] RowChanges& ChangesFrom(int replica);
  void SumChanges();

  Communicator replicas_;
  Replica& replica_;
  std::span<const MergeRule> rules_;
  Crew& crew_;
  std::size_t width_;
  std::vector<Matrix> bases_;  // The rows as they were last merged.
  Matrix scratch_;             // A row for each thread.

  // The due rows are cut into shares, and the replicas take turns to reduce them.
  std::span<const RowName> due_;
  std::size_t share_rows_ = 0;
  std::size_t shares_ = 0;
  std::size_t our_share_ = 0;  // At least `shares_`, if we have none.
  int first_reducer_ = 0;
  std::vector<RowChanges> own_;       // By share.
  std::vector<RowChanges> received_;  // By replica: their changes to our share.
  std::vector<RowChanges> merged_;    // By share.
  Pending transfers_;
};

}  // namespace wordshard
