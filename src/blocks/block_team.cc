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
    : always_shares_(std::cmp_less(blocks, threads)), poll_(std::move(poll)), alarms_(threads) {}

void BlockTeam::Start(TileStages stages, Done done, Lock& lock, int thread) {
  if (always_shares_ || !sleepers_.empty()) {
    const auto work = std::make_shared<Work>(Work{std::move(stages), std::move(done)});
    OpenStage(work);
    return TrainDownAColumn({work, 0}, lock, thread);
  }
  lock.unlock();
  LossSum loss;
  for (const TileStage& stage : std::exchange(stages, {})) {
    for (std::size_t tile = 0; tile < stage.grid.size(); ++tile) loss += Train(stage, tile, thread);
  }
  lock.lock();
  done(loss);
}

void BlockTeam::OpenStage(const std::shared_ptr<Work>& work) {
  const TileGrid grid = work->stages[work->stage].grid;
  work->unfinished = grid.size();
  work->awaited.clear();
  for (std::size_t number = 0; number < grid.size(); ++number) {
    const Tile tile = grid.TileAt(number);
    work->awaited.push_back((tile.row > 0 ? 1 : 0) + (tile.column > 0 ? 1 : 0));
    if (number > 0 && work->awaited.back() == 0) Offer({work, number});
  }
}

void BlockTeam::HelpOrSleep(Lock& lock, int thread) {
  if (offered_.empty()) return Sleep(lock, thread);
  const ReadyTile oldest = std::move(offered_.front());
  offered_.pop_front();
  TrainDownAColumn(oldest, lock, thread);
}

// The column's words then stay in this core's cache. But older tiles come first: the ring moves at
// the pace of its slowest block.
void BlockTeam::TrainDownAColumn(const ReadyTile& first, Lock& lock, int thread) {
  Work& work = *first.work;
  for (std::size_t number = first.number;;) {
    const TileStage& stage = work.stages[work.stage];
    lock.unlock();
    const LossSum loss = Train(stage, number, thread);
    lock.lock();
    work.loss += loss;
    if (--work.unfinished == 0) {
      if (++work.stage == work.stages.size()) return work.done(work.loss);
      OpenStage(first.work);
      number = 0;
      continue;
    }
    const Tile tile = stage.grid.TileAt(number);
    const bool others_wait = !offered_.empty();
    const std::size_t right = number + stage.grid.rows;
    if (tile.column + 1 < stage.grid.columns && --work.awaited[right] == 0)
      Offer({first.work, right});
    if (tile.row + 1 == stage.grid.rows || --work.awaited[++number] > 0) return;
    if (others_wait) return offered_.push_back({first.work, number});
  }
}

LossSum BlockTeam::Train(const TileStage& stage, std::size_t number, int thread) const {
  ThrowIfCancelled();
  const LossSum loss = stage.train(stage.grid.TileAt(number), thread);
  if (thread == 0 && poll_) poll_();
  return loss;
}

void BlockTeam::Offer(ReadyTile tile) {
  offered_.push_back(std::move(tile));
  WakeOne();
}

void BlockTeam::Sleep(Lock& lock, int thread) {
  sleepers_.push_back(thread);
  lock.unlock();
  const auto wait = [&alarm = alarms_[thread]](bool briefly) {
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
  std::erase(sleepers_, thread);
}

void BlockTeam::WakeOne() {
  if (sleepers_.empty()) return;
  mutex_.to_ring_.push_back(&alarms_[sleepers_.back()]);
  sleepers_.pop_back();
}

void BlockTeam::WakeAll() {
  while (!sleepers_.empty()) WakeOne();
}

}  // namespace wordshard
