#include "wordshard/blocks/block_team.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "wordshard/base/progress.h"
#include "wordshard/base/units.h"
#include "wordshard/comm/communicator.h"

namespace wordshard {

void BlockTeam::Mutex::unlock() {
  const std::vector<Alarm*> alarms = std::exchange(to_ring_, {});
  mutex_.unlock();
  for (Alarm* alarm : alarms) {
    std::unique_lock lock(alarm->mutex);
    alarm->ringing = true;
    lock.unlock();
    alarm->rung.notify_one();
  }
}

BlockTeam::BlockTeam(int threads, std::size_t blocks, std::function<void()> poll)
    : always_shares_(std::cmp_less(blocks, threads)), poll_(std::move(poll)), members_(threads) {}

LossSum BlockTeam::Run(TileGrid grid, const TrainTile& train, int thread) {
  Lock lock(mutex_);
  if (grid.size() == 1 || (sleepers_.empty() && !always_shares_)) {
    lock.unlock();
    LossSum loss;
    for (std::size_t tile = 0; tile < grid.size(); ++tile) {
      ThrowIfCancelled();
      loss += train(grid.TileAt(tile), thread);
      Poll(thread);
    }
    return loss;
  }
  Work work{grid, train, thread, grid.size()};
  for (std::size_t number = 0; number < grid.size(); ++number) {
    const Tile tile = grid.TileAt(number);
    work.awaited.push_back((tile.row > 0 ? 1 : 0) + (tile.column > 0 ? 1 : 0));
    if (number > 0 && work.awaited.back() == 0) Offer({&work, number});
  }
  members_[thread].leads = true;
  TrainDownAColumn({&work, 0}, lock, thread);
  while (work.unfinished > 0) HelpOrSleep(lock, thread);
  members_[thread].leads = false;
  if (work.failure) std::rethrow_exception(work.failure);
  return work.loss;
}

void BlockTeam::HelpOrSleep(Lock& lock, int thread) {
  if (offered_.empty()) return Sleep(lock, thread);
  const ReadyTile oldest = offered_.front();
  offered_.pop_front();
  TrainDownAColumn(oldest, lock, thread);
}

// The column's words then stay in this core's cache. But older tiles come first: the ring moves at
// the pace of its slowest block.
void BlockTeam::TrainDownAColumn(ReadyTile first, Lock& lock, int thread) {
  Work& work = *first.work;
  for (std::size_t number = first.number;; ++number) {
    const Tile tile = work.grid.TileAt(number);
    std::exception_ptr failure = work.failure;
    LossSum loss;
    lock.unlock();
    try {
      ThrowIfCancelled();
      if (!failure) loss = work.train(tile, thread);
      Poll(thread);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    work.loss += loss;
    if (failure) work.failure = failure;
    if (--work.unfinished == 0) Wake(work.leader);
    const bool others_wait = !offered_.empty();
    const std::size_t right = number + work.grid.rows;
    if (tile.column + 1 < work.grid.columns && --work.awaited[right] == 0) Offer({&work, right});
    if (tile.row + 1 == work.grid.rows || --work.awaited[number + 1] > 0) return;
    if (others_wait) return offered_.push_back({&work, number + 1});
  }
}

void BlockTeam::Offer(ReadyTile tile) {
  offered_.push_back(tile);
  const int leader = tile.work->leader;
  if (!sleepers_.empty()) Wake(members_[leader].asleep ? leader : sleepers_.back());
}

void BlockTeam::Sleep(Lock& lock, int thread) {
  Member& member = members_[thread];
  member.asleep = true;
  sleepers_.push_back(thread);
  lock.unlock();
  const auto wait = [&, &alarm = member.alarm](bool briefly) {
    const auto has_rung = [&] { return std::exchange(alarm.ringing, false); };
    std::unique_lock waiting(alarm.mutex);
    if (!briefly) return alarm.rung.wait(waiting, has_rung);
    alarm.rung.wait_for(waiting, std::chrono::microseconds(50), has_rung);
  };
  if (thread == 0 && poll_) {
    constexpr int kPollsPerNap = 16;  // A large transfer advances by a little at each poll.
    const Stopwatch waited;
    for (int i = 0; i < kPollsPerNap; ++i) poll_();
    wait(true);
    CountWaiting(waited.seconds());
  } else {
    wait(false);
  }
  lock.lock();
  if (std::exchange(member.asleep, false)) std::erase(sleepers_, thread);
}

void BlockTeam::Wake(int thread) {
  if (!std::exchange(members_[thread].asleep, false)) return;
  std::erase(sleepers_, thread);
  mutex_.to_ring_.push_back(&members_[thread].alarm);
}

void BlockTeam::WakeOneWithoutBlock() {
  const auto free =
      std::ranges::find(sleepers_, false, [&](int thread) { return members_[thread].leads; });
  if (free != sleepers_.end()) Wake(*free);
}

void BlockTeam::WakeAll() {
  while (!sleepers_.empty()) Wake(sleepers_.back());
}

void BlockTeam::Poll(int thread) const {
  if (thread == 0 && poll_) poll_();
}

}  // namespace wordshard
