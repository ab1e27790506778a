// A rank's threads, of which those without a block to start take tiles of those under way.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "wordshard/methods/tiles.h"

namespace wordshard {

class BlockTeam {
  struct Alarm {
    std::mutex mutex;
    std::condition_variable rung;
    bool ringing = false;
  };

 public:
  // Waking a thread is slow, so that is done only once the lock is released.
  class Mutex {
   public:
    void lock() { mutex_.lock(); }
    void unlock();

   private:
    friend class BlockTeam;
    std::mutex mutex_;
    std::vector<Alarm*> to_ring_;
  };
  using Lock = std::unique_lock<Mutex>;
  // Gets the sum of a block's tiles, with the lock, on the thread that ended the last.
  using Done = std::function<void(LossSum)>;

  // Thread 0 calls `poll`, if there is one, without the lock: between tiles and while it waits.
  // A team with fewer blocks than threads always shares them, and any other only if a thread is
  // idle.
  BlockTeam(int threads, std::size_t blocks, std::function<void()> poll);

  // Callers guard their own state with it too, so that no thread sleeps through a change.
  [[nodiscard]] Lock TakeLock() { return Lock(mutex_); }

  // These need the lock. Those that train release it meanwhile, and pass on what a tile throws.

  // Trains at least the first tile. Nobody waits for the rest, which any thread may take.
  void Start(TileStages stages, Done done, Lock& lock, int thread);
  // Trains some tiles, or else sleeps until it is woken.
  void HelpOrSleep(Lock& lock, int thread);
  void WakeOne();
  void WakeAll();

 private:
  struct Work {
    TileStages stages;
    Done done;
    std::size_t stage = 0;
    std::size_t unfinished = 0;  // Of that stage.
    std::vector<int> awaited;    // By tile: how many of the two before it are not done.
    LossSum loss;
  };
  struct ReadyTile {
    std::shared_ptr<Work> work;
    std::size_t number;
  };

  // Offers all the stage's ready tiles but the first.
  void OpenStage(const std::shared_ptr<Work>& work);
  void TrainDownAColumn(const ReadyTile& first, Lock& lock, int thread);
  [[nodiscard]] LossSum Train(const TileStage& stage, std::size_t number, int thread) const;
  void Offer(ReadyTile tile);
  void Sleep(Lock& lock, int thread);

  bool always_shares_;
  std::function<void()> poll_;
  Mutex mutex_;
  std::vector<Alarm> alarms_;  // By thread.
  std::vector<int> sleepers_;
  std::deque<ReadyTile> offered_;  // The oldest first.
};

}  // namespace wordshard
