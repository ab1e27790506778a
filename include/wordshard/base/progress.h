// What the user sees on stderr while a job runs: a bar on a terminal, plain lines in a log.
#pragma once

#include <string>
#include <string_view>

#include "wordshard/base/units.h"

namespace wordshard {

// Writes one line, clearing a bar if one is showing.
void Say(std::string_view line);

class Progress {
 public:
  struct State {
    double fraction = 0;  // Of the whole job.
    std::string stage;    // "epoch 2/5".
    double items_per_second = 0;
    double loss = 0;
  };

  // `items` is what the rate counts, such as "words". A resumed job starts above zero.
  Progress(std::string items, double first_fraction);

  // Cheap enough to call often: it redraws ten times a second, or logs every thirty seconds.
  void Update(const State& state);
  // Always leaves a line.
  void Milestone(const State& state);

 private:
  [[nodiscard]] std::string Describe(const State& state) const;

  std::string items_;
  double first_fraction_;
  Stopwatch since_start_;
  Stopwatch since_shown_;
};

}  // namespace wordshard
