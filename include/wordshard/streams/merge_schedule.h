// When each row is merged.
#pragma once

#include <cstdint>

namespace wordshard {

// Time passes in beats, and each beat merges the rows that are due.
class MergeSchedule {
 public:
  // `threads` are those of the whole job. One replica merges only its cache domains, in memory.
  // Only a short run's `epochs` make a difference.
  MergeSchedule(std::uint64_t corpus_tokens, int threads, int replicas, int domains,
                int epochs = 5);

  [[nodiscard]] std::uint64_t beats() const { return beats_; }  // In an epoch.
  // Every how many beats to merge a row that is used so often in an epoch: a power of two.
  [[nodiscard]] std::uint32_t Period(double uses_per_epoch) const;
  [[nodiscard]] std::uint32_t LongestPeriod() const { return Period(0); }
  // How many runs so many of the threads may take beyond a beat that is still being merged.
  [[nodiscard]] std::uint64_t Lead(int threads) const;
  // The most threads that can be training at once.
  [[nodiscard]] double MostThreads() const;
  [[nodiscard]] double RunsOfABeat(int threads) const { return runs_ * threads / threads_; }

 private:
  int threads_;
  std::uint64_t beats_;
  double runs_;  // Of a beat.
  double allowed_uses_;
  double longest_period_;
};

}  // namespace wordshard
