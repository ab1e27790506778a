// A block method's parameters across the ranks: row blocks stay, and column blocks rotate.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "wordshard/blocks/block_team.h"
#include "wordshard/job/job.h"
#include "wordshard/methods/block_method.h"

namespace wordshard {

// At shift s, row block r meets column block (r + s) mod B, so the blocks of one shift share no
// parameter. Each parameter meets its blocks in the order of the shifts whoever computes them,
// which makes the result the same on any number of ranks and threads.
class BlockRing {
 public:
  // Room for columns in transit. A rank with none left waits for a slower one to take some.
  static constexpr std::size_t kSpareColumns = 4;

  // Takes zeros for the rows that this rank owns and the columns that they meet at `shift`.
  BlockRing(const Job& job, const BlockMethod& method, std::uint64_t shift);

  // Passes some of a block's words at a time, from any thread.
  using Visit =
      std::function<void(Side, std::size_t block, std::size_t first_place, BlockParameters)>;
  void ForEachHeld(const Visit& visit);
  // Sets all that this rank holds. `fill` gets room for a run of neighbouring words, from any
  // thread.
  using Fill = std::function<void(Side, WordId first, BlockParameters)>;
  void Scatter(const Fill& fill);

  // Collective. Trains each block of the next shifts as soon as its row and column are free, and
  // returns this rank's loss. `plan` gets a task that lasts until its tiles are done. It has no
  // cells yet, and its step is the shift.
  using Plan = std::function<TileStages(BlockTask& task)>;
  [[nodiscard]] LossSum Advance(std::uint64_t shifts, const Plan& plan);

  // Collective. On the last rank, passes copies of all words, a run of them at a time, from any
  // thread.
  using Take =
      std::function<void(WordId first, BlockParameters rows, BlockParameters columns, int thread)>;
  void Gather(const Take& take);
  // What that needs on the last rank.
  [[nodiscard]] static std::size_t GatherBytes(const Job& job, const BlockMethod& method);

  // For one side of one block.
  [[nodiscard]] static std::size_t BlockBytes(const BlockMethod& method);

 private:
  using Matrices = std::vector<Matrix>;
  struct Row {
    Matrices matrices;
    std::uint64_t shift = 0;  // The next that it takes part in.
    bool taken = false;       // It is in training, or among the ready rows.
  };
  struct Column {
    Matrices matrices;  // Empty while it is elsewhere.
    std::uint64_t shift = 0;
  };
  struct Slot {
    std::vector<MatrixView> rows;
    std::vector<MatrixView> columns;
    BlockTask task;
  };
  struct Transfer {
    Matrices matrices;
    Pending pending;
  };

  [[nodiscard]] Matrices Allocate(std::size_t rows) const;
  [[nodiscard]] static std::vector<MatrixView> Views(Matrices& matrices, Interval rows);
  [[nodiscard]] std::size_t ColumnAt(std::size_t row, std::uint64_t shift) const;
  [[nodiscard]] Matrices* Held(Side side, std::size_t block);
  [[nodiscard]] int HolderOf(Side side, std::size_t block) const;

  void Work(const Plan& plan, int thread);
  void StartBlock(const Plan& plan, BlockTeam::Lock& lock, int thread);
  void EndBlock(const BlockTask& task, LossSum loss);
  void OfferIfReady(std::size_t row);
  // Starts and finishes transfers. Returns whether this rank's part in them is over.
  bool MoveColumns();
  // Collective. The last rank gets those places of each block, by block and then side. They lie in
  // the blocks that it holds, or in `messages`.
  [[nodiscard]] std::vector<std::vector<MatrixView>> Fetch(Interval places,
                                                           std::vector<Matrix>& messages);

  const Job& job_;
  const BlockMethod& method_;
  const BlockGrid& grid_;
  Interval owned_;
  bool rotates_;  // Whether columns leave this rank.
  // Whether a column meets its rows of all the shifts in turn, and so stays in the cache. That
  // saves a fifth of the time where blocks have few cells.
  bool by_columns_;
  std::uint64_t shift_;

  BlockTeam team_;  // Its lock guards this group while threads work.
  std::vector<Row> rows_;
  std::vector<Column> columns_;
  // By column, or else by shift and then row: the first one's column is then the next to leave, and
  // the column that is on its way here is needed last.
  std::set<std::pair<std::uint64_t, std::size_t>> ready_;
  std::deque<Matrices> leaving_;
  std::vector<Slot> slots_;  // For the blocks under way.
  std::vector<int> free_slots_;
  std::uint64_t unfinished_ = 0;
  LossSum loss_;

  std::uint64_t next_arrival_ = 0;  // The main thread alone uses these.
  std::optional<Transfer> arriving_;
  std::deque<Transfer> sending_;
  std::vector<Matrices> spare_;
};

}  // namespace wordshard
