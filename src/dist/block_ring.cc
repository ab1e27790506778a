#include "wordshard/dist/block_ring.h"

#include <algorithm>
#include <thread>

#include "wordshard/dist/block_counting.h"

namespace wordshard {
namespace {

constexpr int kRotationTag = 1;
constexpr int kGatherTag = 2;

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
      shift_(shift),
      columns_(grid_.blocks()) {
  for (std::size_t row = owned_.begin; row < owned_.end; ++row) {
    rows_.push_back({Allocate(grid_.widest()), shift});
    columns_[ColumnAt(row, shift)] = {Allocate(grid_.widest()), shift};
  }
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

void BlockRing::ForEachHeld(int threads, const Visit& visit) {
  ParallelFor(threads, 2 * grid_.blocks(), [&](std::size_t i, int /*thread*/) {
    const Side side = i % 2 == 0 ? Side::kRows : Side::kColumns;
    if (Matrices* held = Held(side, i / 2))
      visit(side, i / 2, Views(*held, {0, grid_.SizeOf(i / 2)}));
  });
}

void BlockRing::Advance(std::uint64_t shifts, const Train& train) {
  next_arrival_ = shift_ + 1;
  shift_ += shifts;
  unstarted_ = shifts * owned_.size();
  ParallelFor(job_.threads(), job_.threads(), [&](std::size_t /*index*/, int thread) {
    try {
      Work(train, thread);
    } catch (...) {
      const std::lock_guard lock(mutex_);
      unstarted_ = 0;  // Releases the other threads.
      changed_.notify_all();
      throw;
    }
  });
  const Stopwatch waited;
  while (!MoveColumns()) std::this_thread::yield();
  CountWaiting(waited.seconds());
}

// The lowest shift and then the lowest row: its column is the next to leave, and the column that is
// on its way here is needed last.
std::optional<std::size_t> BlockRing::ReadyRow() const {
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const Row& row = rows_[i];
    const Column& column = columns_[ColumnAt(owned_.begin + i, row.shift)];
    if (row.busy || row.shift == shift_ || column.matrices.empty() || column.shift != row.shift)
      continue;
    if (!best || row.shift < rows_[*best].shift) best = i;
  }
  return best;
}

void BlockRing::Work(const Train& train, int thread) {
  const bool moves_columns = rotates_ && thread == 0;
  const std::function<void()> keep_moving = [&] {
    if (moves_columns) MoveColumns();
  };
  std::unique_lock lock(mutex_);
  while (unstarted_ > 0) {
    const std::optional<std::size_t> ready = ReadyRow();
    if (!ready && !moves_columns) {
      changed_.wait(lock);
      continue;
    }
    if (!ready) {
      lock.unlock();
      const Stopwatch waited;
      MoveColumns();
      std::this_thread::yield();
      CountWaiting(waited.seconds());
      lock.lock();
      continue;
    }
    Row& row = rows_[*ready];
    const BlockName name = {owned_.begin + *ready, ColumnAt(owned_.begin + *ready, row.shift)};
    Column& column = columns_[name.column];
    row.busy = true;
    --unstarted_;
    lock.unlock();
    keep_moving();
    train({name,
           {},
           Views(row.matrices, {0, grid_.SizeOf(name.row)}),
           Views(column.matrices, {0, grid_.SizeOf(name.column)}),
           keep_moving},
          thread);
    lock.lock();
    row.busy = false;
    column.shift = ++row.shift;
    if (rotates_ && *ready == 0) leaving_.push_back(std::exchange(column.matrices, {}));
    changed_.notify_all();
  }
}

bool BlockRing::MoveColumns() {
  if (!rotates_) return true;
  const Communicator& world = job_.world();
  const std::size_t blocks = grid_.blocks();
  for (; !sending_.empty() && sending_.front().pending.Poll(); sending_.pop_front()) {
    spare_.push_back(std::move(sending_.front().matrices));
  }
  const bool arrived = arriving_ && arriving_->pending.Poll();

  const std::lock_guard lock(mutex_);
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
    changed_.notify_all();
  }
  // Fetching no more than one shift ahead bounds the memory.
  if (!arriving_ && next_arrival_ <= std::min(shift_, rows_.back().shift + 1)) {
    if (spare_.empty()) spare_.push_back(Allocate(grid_.widest()));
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

void BlockRing::Gather(const Take& take) {
  constexpr std::size_t kWordsAtOnce = 4096;
  const Communicator& world = job_.world();
  const std::size_t blocks = grid_.blocks();
  const std::size_t places_at_once = DivideRoundingUp(kWordsAtOnce, blocks);
  Matrices received = Allocate(world.is_last() ? places_at_once : 0);
  const auto gather_side = [&](Side side, Interval places, Matrices& words) {
    for (std::size_t block = 0; block < blocks; ++block) {
      const Interval part = Overlap(places, {0, grid_.SizeOf(block)});
      Matrices* const held = Held(side, block);
      if (held == nullptr && !world.is_last()) continue;
      const auto views = held != nullptr ? Views(*held, part) : Views(received, {0, part.size()});
      for (std::size_t p = 0; p < views.size(); ++p) {
        const auto bytes = std::as_writable_bytes(views[p].padded());
        if (held == nullptr) world.Receive(bytes, HolderOf(side, block), kGatherTag).Wait();
        if (!world.is_last()) world.Send(bytes, world.last(), kGatherTag).Wait();
        for (std::size_t i = 0; world.is_last() && i < part.size(); ++i) {
          std::ranges::copy(views[p].row(i), words[p].row(i * blocks + block).begin());
        }
      }
    }
  };
  Matrices rows = Allocate(world.is_last() ? places_at_once * blocks : 0);
  Matrices columns = Allocate(world.is_last() ? places_at_once * blocks : 0);
  for (std::size_t first = 0; first < grid_.widest(); first += places_at_once) {
    gather_side(Side::kRows, {first, first + places_at_once}, rows);
    gather_side(Side::kColumns, {first, first + places_at_once}, columns);
    if (!world.is_last()) continue;
    const Interval words = {0, std::min(places_at_once * blocks, grid_.words() - first * blocks)};
    take(grid_.WordAt(0, first), Views(rows, words), Views(columns, words));
  }
}

}  // namespace wordshard
