// When each stretch of text is trained.
#pragma once

#include <cstdint>
#include <vector>

#include "wordshard/text/corpus.h"

namespace wordshard {

// The corpus is cut into runs, and an epoch into rounds. Round k takes runs k, k + rounds, and so
// on. That depends on the corpus alone, so a run can resume on any number of ranks.
class StreamSchedule {
 public:
  explicit StreamSchedule(std::uint64_t corpus_tokens);

  [[nodiscard]] std::uint64_t rounds() const { return rounds_; }
  [[nodiscard]] double tokens_per_round() const {
    return static_cast<double>(tokens_) / static_cast<double>(rounds_);
  }
  // The parts of a round's runs that lie in `share`. Rounds count on across epochs.
  [[nodiscard]] std::vector<Interval> Runs(std::uint64_t round, Interval share) const;
  // How many rounds keep so many threads busy for a while.
  [[nodiscard]] std::uint64_t Stride(int threads) const;

 private:
  std::uint64_t tokens_;
  std::uint64_t rounds_;
};

}  // namespace wordshard
