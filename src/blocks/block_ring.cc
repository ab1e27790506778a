#include "wordshard/blocks/block_ring.h"

#include <algorithm>
#include <array>

#include "wordshard/base/copy.h"
#include "wordshard/blocks/block_counting.h"

namespace wordshard {
namespace {

constexpr int kRotationTag = 1;
constexpr int kGatherTag = 2;
// With fewer, the last columns of an order by columns would leave threads idle for long.
constexpr std::size_t kRowsOfAThread = 8;

// Of a block, how many places have about so many bytes on one side.
std::size_t PlacesIn(std::size_t bytes, const BlockMethod& method) {
  return DivideRoundingUp(bytes, BlockRing::BlockBytes(method) / method.grid.widest());
}
constexpr std::size_t kRunBytes = 1 << 19;     // That a thread takes.
constexpr std::size_t kFetchBytes = 16 << 20;  // That all ranks send at once.

// These copy faster than a disk writes, and more would only need more buffers.
int GatheringThreads(const Job& job) { return std::min(job.threads(), 16); }

}  // namespace

std::size_t BlockRing::BlockBytes(const BlockMethod& method) {
  std::size_t bytes = 0;
  for (const WordMatrix& parameter : method.parameters) {
    bytes += Matrix::Bytes(method.grid.widest(), parameter.columns);
  }
  return bytes;
}

BlockRing::BlockRing(const Job& job, const BlockMethod& method, std::uint64_t shift)
    : job_(job),
      method_(method),
      grid_(method.grid),
      owned_(OwnedRows(grid_, job.world().rank(), job.world().size())),
      rotates_(owned_.size() > 0 && owned_.size() < grid_.blocks()),
      by_columns_(!rotates_ && owned_.size() >= kRowsOfAThread * job.threads()),
      shift_(shift),
      team_(job.threads(), owned_.size(),
            rotates_ ? std::function<void()>([this] { MoveColumns(); }) : nullptr),
      columns_(grid_.blocks()),
      slots_(job.threads()) {
  for (int slot = job.threads(); slot-- > 0;) free_slots_.push_back(slot);
  for (std::size_t row = owned_.begin; row < owned_.end; ++row) {
    rows_.push_back({Allocate(grid_.widest()), shift});
    columns_[ColumnAt(row, shift)] = {Allocate(grid_.widest()), shift};
  }
  while (rotates_ && spare_.size() < kSpareColumns) spare_.push_back(Allocate(grid_.widest()));
}

BlockRing::Matrices BlockRing::Allocate(std::size_t rows) const {
  Matrices matrices;
  for (const WordMatrix& parameter : method_.parameters)
    matrices.emplace_back(rows, parameter.columns);
  return matrices;
}

std::vector<MatrixView> BlockRing::Views(Matrices& matrices, Interval rows) {
  std::vector<MatrixView> views;
  for (Matrix& matrix : matrices) views.push_back(matrix.view().Slice(rows.begin, rows.size()));
  return views;
}

std::size_t BlockRing::ColumnAt(std::size_t row, std::uint64_t shift) const {
  return (row + shift) % grid_.blocks();
}

int BlockRing::HolderOf(Side side, std::size_t block) const {
  const std::size_t blocks = grid_.blocks();
  const std::size_t row = side == Side::kRows ? block : (block + blocks - shift_ % blocks) % blocks;
  return OwnerOf(grid_, row, job_.world().size());
}

BlockRing::Matrices* BlockRing::Held(Side side, std::size_t block) {
  if (HolderOf(side, block) != job_.world().rank()) return nullptr;
  return side == Side::kRows ? &rows_[block - owned_.begin].matrices : &columns_[block].matrices;
}

void BlockRing::ForEachHeld(const Visit& visit) {
  const std::size_t run = PlacesIn(4 * kRunBytes, method_);
  const std::size_t runs = DivideRoundingUp(grid_.widest(), run);
  ParallelFor(job_.threads(), 2 * grid_.blocks() * runs, [&](std::size_t i, int /*thread*/) {
    const Side side = i / runs % 2 == 0 ? Side::kRows : Side::kColumns;
    const std::size_t block = i / runs / 2;
    const Interval places =
        Overlap({i % runs * run, (i % runs + 1) * run}, {0, grid_.SizeOf(block)});
    if (Matrices* held = Held(side, block)) visit(side, block, places.begin, Views(*held, places));
  });
}

void BlockRing::Scatter(const Fill& fill) {
  // A run has a word of each block, so threads would all wait for the same new pages.
  ForEachHeld([](Side, std::size_t, std::size_t, BlockParameters matrices) {
    for (const MatrixView matrix : matrices) std::ranges::fill(matrix.padded(), 0);
  });
  const std::size_t blocks = grid_.blocks();
  const std::size_t longest = PlacesIn(2 * kRunBytes, method_);
  std::vector<Matrices> copies(job_.threads());
  for (const Side side : {Side::kRows, Side::kColumns}) {
    std::vector<Matrices*> held(blocks);
    for (std::size_t block = 0; block < blocks; ++block) held[block] = Held(side, block);
    std::vector<Interval> runs;
    for (std::size_t word = 0, block = 0; word < grid_.words(); ++word) {
      if (held[block] != nullptr) {
        const bool goes_on =
            !runs.empty() && runs.back().end == word && runs.back().size() < longest;
        if (!goes_on) runs.push_back({word, word});
        ++runs.back().end;
      }
      if (++block == blocks) block = 0;
    }
    ParallelFor(job_.threads(), runs.size(), [&](std::size_t i, int thread) {
      Matrices& copy = copies[thread];
      if (copy.empty()) copy = Allocate(longest);
      const auto [first, end] = runs[i];
      fill(side, static_cast<WordId>(first), Views(copy, {0, end - first}));
      for (std::size_t word = first; word < end; ++word) {
        for (std::size_t p = 0; p < copy.size(); ++p) {
          CopyRange(copy[p].row(word - first),
                    (*held[word % blocks])[p].row(word / blocks).begin());
        }
      }
    });
  }
}

LossSum BlockRing::Advance(std::uint64_t shifts, const Plan& plan) {
  next_arrival_ = shift_ + 1;
  shift_ += shifts;
  unfinished_ = shifts * owned_.size();
  for (std::size_t row = 0; row < rows_.size(); ++row) OfferIfReady(row);
  ParallelFor(job_.threads(), job_.threads(), [&](std::size_t /*index*/, int thread) {
    try {
      Work(plan, thread);
    } catch (...) {
      const BlockTeam::Lock lock = team_.TakeLock();
      unfinished_ = 0;  // Releases the other threads.
      team_.WakeAll();
      throw;
    }
  });
  while (!MoveColumns()) {
    BlockTeam::Lock lock = team_.TakeLock();
    team_.HelpOrSleep(lock, 0);
  }
  return std::exchange(loss_, {});
}

void BlockRing::OfferIfReady(std::size_t row) {
  const std::uint64_t shift = rows_[row].shift;
  const Column& column = columns_[ColumnAt(owned_.begin + row, shift)];
  if (rows_[row].taken || shift == shift_ || column.matrices.empty() || column.shift != shift)
    return;
  rows_[row].taken = true;
  ready_.emplace(by_columns_ ? shift + row : shift, row);
}

void BlockRing::Work(const Plan& plan, int thread) {
  BlockTeam::Lock lock = team_.TakeLock();
  while (unfinished_ > 0) {
    const bool can_start = !ready_.empty() && !free_slots_.empty();
    can_start ? StartBlock(plan, lock, thread) : team_.HelpOrSleep(lock, thread);
  }
}

void BlockRing::StartBlock(const Plan& plan, BlockTeam::Lock& lock, int thread) {
  const std::size_t row = ready_.extract(ready_.begin()).value().second;
  const std::uint64_t shift = rows_[row].shift;
  const BlockName name = {owned_.begin + row, ColumnAt(owned_.begin + row, shift)};
  const int number = free_slots_.back();
  free_slots_.pop_back();
  if (!ready_.empty()) team_.WakeOne();
  lock.unlock();
  if (thread == 0) MoveColumns();
  Slot& slot = slots_[number];
  slot.rows = Views(rows_[row].matrices, {0, grid_.SizeOf(name.row)});
  slot.columns = Views(columns_[name.column].matrices, {0, grid_.SizeOf(name.column)});
  slot.task = {
      .name = name, .step = shift, .rows = slot.rows, .columns = slot.columns, .slot = number};
  TileStages stages = plan(slot.task);
  lock.lock();
  team_.Start(
      std::move(stages), [this, &slot](LossSum loss) { EndBlock(slot.task, loss); }, lock, thread);
}

void BlockRing::EndBlock(const BlockTask& task, LossSum loss) {
  const std::size_t row = task.name.row - owned_.begin;
  Column& column = columns_[task.name.column];
  rows_[row].taken = false;
  column.shift = ++rows_[row].shift;
  if (rotates_ && row == 0) leaving_.push_back(std::exchange(column.matrices, {}));
  free_slots_.push_back(task.slot);
  loss_ += loss;
  OfferIfReady(row);
  OfferIfReady((row + rows_.size() - 1) % rows_.size());  // Which the column meets next.
  if (unfinished_ > 0 && --unfinished_ == 0) team_.WakeAll();
}

bool BlockRing::MoveColumns() {
  if (!rotates_) return true;
  const Communicator& world = job_.world();
  const std::size_t blocks = grid_.blocks();
  for (; !sending_.empty() && sending_.front().pending.Poll(); sending_.pop_front()) {
    spare_.push_back(std::move(sending_.front().matrices));
  }
  const bool arrived = arriving_ && arriving_->pending.Poll();

  const BlockTeam::Lock lock = team_.TakeLock();
  for (; !leaving_.empty(); leaving_.pop_front()) {
    const int previous = OwnerOf(grid_, (owned_.begin + blocks - 1) % blocks, world.size());
    Transfer& transfer = sending_.emplace_back(Transfer{std::move(leaving_.front())});
    for (const Matrix& matrix : transfer.matrices) {
      transfer.pending.Add(
          world.Send(std::as_bytes(matrix.view().padded()), previous, kRotationTag));
    }
  }
  if (arrived) {
    columns_[ColumnAt(owned_.end - 1, next_arrival_)] = {std::move(arriving_->matrices),
                                                         next_arrival_};
    ++next_arrival_;
    arriving_.reset();
    OfferIfReady(rows_.size() - 1);
    team_.WakeOne();
  }
  if (!arriving_ && !spare_.empty() && next_arrival_ <= std::min(shift_, rows_.back().shift + 1)) {
    arriving_.emplace(Transfer{std::move(spare_.back())});
    spare_.pop_back();
    const int next = OwnerOf(grid_, owned_.end % blocks, world.size());
    for (Matrix& matrix : arriving_->matrices) {
      arriving_->pending.Add(
          world.Receive(std::as_writable_bytes(matrix.view().padded()), next, kRotationTag));
    }
  }
  return next_arrival_ > shift_ && sending_.empty();
}

std::vector<std::vector<MatrixView>> BlockRing::Fetch(Interval places,
                                                      std::vector<Matrix>& messages) {
  const Communicator& world = job_.world();
  const std::size_t block_floats =
      BlockBytes(method_) / grid_.widest() / sizeof(float) * places.size();
  // A rank's one message has room for those places of all that it holds.
  const auto message_of = [&](int rank) {
    const std::size_t size = 2 * OwnedRows(grid_, rank, world.size()).size() * block_floats;
    if (messages[rank].columns() < size) messages[rank] = Matrix(1, size);
    return messages[rank].view().padded().first(size);
  };
  std::vector<std::size_t> used(world.size());
  std::vector<std::pair<ConstMatrixView, MatrixView>> to_copy;
  std::vector<std::vector<MatrixView>> parts(2 * grid_.blocks());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Side side = i % 2 == 0 ? Side::kRows : Side::kColumns;
    const int holder = HolderOf(side, i / 2);
    if (holder != world.rank() && !world.is_last()) continue;
    if (holder == world.rank()) parts[i] = Views(*Held(side, i / 2), places);
    if (holder == world.last()) continue;
    parts[i].resize(method_.parameters.size());
    for (std::size_t p = 0; p < parts[i].size(); ++p) {
      const MatrixView sent(&message_of(holder)[used[holder]], places.size(),
                            method_.parameters[p].columns);
      if (holder == world.rank()) to_copy.emplace_back(parts[i][p], sent);
      used[holder] += sent.padded().size();
      parts[i][p] = sent;
    }
  }
  ParallelFor(job_.threads(), to_copy.size(), [&](std::size_t i, int /*thread*/) {
    CopyRange(to_copy[i].first.padded(), to_copy[i].second.data());
  });
  Pending transfers;
  for (int rank = 0; rank < world.last(); ++rank) {
    if (used[rank] == 0) continue;
    const auto bytes = std::as_writable_bytes(message_of(rank));
    transfers.Add(world.is_last() ? world.Receive(bytes, rank, kGatherTag)
                                  : world.Send(bytes, world.last(), kGatherTag));
  }
  transfers.Wait();
  return parts;
}

void BlockRing::Gather(const Take& take) {
  const Communicator& world = job_.world();
  const std::size_t blocks = grid_.blocks();
  const std::size_t fetched =
      world.size() == 1 ? grid_.widest() : PlacesIn(kFetchBytes / blocks, method_);
  const std::size_t run = PlacesIn(kRunBytes, method_);
  std::vector<Matrix> messages(world.size());
  std::vector<std::array<Matrices, 2>> copies(job_.threads());
  for (std::size_t first = 0; first < grid_.widest(); first += fetched) {
    const Interval places = Overlap({first, first + fetched}, {0, grid_.widest()});
    const std::vector<std::vector<MatrixView>> parts = Fetch(places, messages);
    if (!world.is_last()) continue;
    const std::size_t words =
        std::min<std::size_t>(places.end * blocks, grid_.words()) - first * blocks;
    ParallelBatches(GatheringThreads(job_), words, run, [&](Interval some, int thread) {
      for (std::size_t side = 0; side < 2; ++side) {
        Matrices& copy = copies[thread][side];
        if (copy.empty()) copy = Allocate(run);
        for (std::size_t i = some.begin; i < some.end; ++i) {
          for (std::size_t p = 0; p < copy.size(); ++p) {
            CopyRange(parts[2 * (i % blocks) + side][p].row(i / blocks),
                      copy[p].row(i - some.begin).begin());
          }
        }
      }
      take(static_cast<WordId>(first * blocks + some.begin),
           Views(copies[thread][0], {0, some.size()}), Views(copies[thread][1], {0, some.size()}),
           thread);
    });
  }
}

std::size_t BlockRing::GatherBytes(const Job& job, const BlockMethod& method) {
  // A thread has both sides' copies, the outputs, and one without its padding.
  const std::size_t side = method.grid.blocks() * BlockBytes(method);
  return std::min(6 * kRunBytes * GatheringThreads(job), 6 * side) +
         (job.world().size() > 1 ? 2 * std::min(kFetchBytes, side) : 0);
}

}  // namespace wordshard
