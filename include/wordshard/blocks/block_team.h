// A rank's threads, of which those without a block of their own take tiles of the others'.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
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

  // Thread 0 calls `poll`, if there is one, without the lock: between tiles and while it waits.
  // A team with fewer blocks than threads always shares them, and any other only if a thread is
  // idle.
  BlockTeam(int threads, std::size_t blocks, std::function<void()> poll);

  // Callers guard their own state with it too, so that no thread sleeps through a change.
  [[nodiscard]] Lock TakeLock() { return Lock(mutex_); }

  // Without the lock. Runs the tiles on this thread and any that help, and rethrows a failure.
  LossSum Run(TileGrid grid, const TrainTile& train, int thread);

  // These need the lock. The first trains some tiles, or else sleeps until it is woken.
  void HelpOrSleep(Lock& lock, int thread);
  void WakeOneWithoutBlock();
  void WakeAll();

 private:
  struct Work {
    TileGrid grid;
    const TrainTile& train;
    int leader = 0;
    std::size_t unfinished = 0;
    std::vector<int> awaited;  // By tile: how many of the two before it are not done.
    LossSum loss;
    std::exception_ptr failure;
  };
  struct ReadyTile {
    Work* work;
    std::size_t number;
  };
  struct Member {
    Alarm alarm;
    bool asleep = false;
    bool leads = false;
  };

  void TrainDownAColumn(ReadyTile first, Lock& lock, int thread);
  void Offer(ReadyTile tile);
  void Sleep(Lock& lock, int thread);
  void Wake(int thread);
  void Poll(int thread) const;

  bool always_shares_;
  std::function<void()> poll_;
  Mutex mutex_;
  std::vector<Member> members_;
  std::vector<int> sleepers_;
  std::deque<ReadyTile> offered_;  // The oldest first.
};

}  // namespace wordshard
