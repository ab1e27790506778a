// How work tells its caller what is going on, and learns that it should stop.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "wordshard/base/error.h"
#include "wordshard/base/units.h"

namespace wordshard {

struct TrainingState {
  double fraction = 0;  // Of the whole run.
  int epoch = 0;        // From 1.
  int epochs = 0;
  double items_per_second = 0;
  double loss = 0;  // The mean, in this epoch so far.
  // Progress sets these.
  std::string items;  // What the rate counts, such as "words".
  double seconds_left = 0;

  [[nodiscard]] std::string Line() const;
  // The line, after a bar.
  [[nodiscard]] std::string Bar() const;
};

// Any of these may be empty. What one throws ends the work.
struct Observer {
  // These two may be called from several threads at once.
  std::function<void(std::string_view)> note;
  std::function<void(std::string_view)> warning;
  // These two are called on rank 0 only: ten times a second at most, and as each epoch ends.
  std::function<void(const TrainingState&)> progress;
  std::function<void(const TrainingState&)> epoch;
  // Asked often, from any thread, and must stay true once it is. For a world of one rank.
  std::function<bool()> cancelled;
};

// Writes to stderr: a bar on a terminal, and plain lines in a log.
[[nodiscard]] const Observer& ConsoleObserver();

// The observer of this thread's work. It is the console's, unless an Observing is alive.
// ParallelFor hands it to its threads, and so must all else that starts one.
[[nodiscard]] const Observer& CurrentObserver();

class Observing {
 public:
  explicit Observing(const Observer& observer);
  Observing(const Observing&) = delete;
  Observing& operator=(const Observing&) = delete;
  ~Observing();

 private:
  const Observer* before_;
};

// Tells the current observer. A line that starts with "warning: " is a warning.
void Say(std::string_view line);

class Cancelled : public Error {
 public:
  Cancelled() : Error("cancelled.") {}
};

// Takes a few nanoseconds. ParallelFor calls it for each index. So must any other loop that can run
// for a tenth of a second.
void ThrowIfCancelled();

// Tells the current observer how a run goes.
class Progress {
 public:
  using State = TrainingState;

  // `items` is what the rate counts. A resumed job starts above zero.
  Progress(std::string items, double first_fraction);

  // Cheap enough to call often.
  void Update(const State& state);
  // At the end of an epoch.
  void Milestone(const State& state);

 private:
  void Tell(const std::function<void(const State&)>& callback, State state);

  std::string items_;
  double first_fraction_;
  Stopwatch since_start_;
  Stopwatch since_told_;
};

}  // namespace wordshard
