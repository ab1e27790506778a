// The folder in which a run keeps its state, so that it can go on after being stopped.
#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "wordshard/base/options.h"
#include "wordshard/job/job.h"
#include "wordshard/store/hdf5_file.h"

namespace wordshard {

struct CheckpointOptions {
  enum class OnSignal { kContinue, kStop };

  std::string folder;
  Duration every{600};
  bool resume = false;
  OnSignal on_signal = OnSignal::kContinue;

  void Declare(OptionSet& option) {
    option(
        "checkpoint", folder, "DIR",
        "Save the run's state in this folder, by time and on signal USR1. Every node must see it.");
    option("checkpoint-every", every, "The time between checkpoints.");
    option("resume", resume, "Go on from the folder's checkpoint, if it has one.");
    option.Choice("on-signal", on_signal, {"continue", "stop"},
                  "What to do after the checkpoint that USR1 asks for. Stopping exits with 75.");
  }
};

// Call first of all, since USR1 would otherwise end the process.
void CatchCheckpointSignal();

class Checkpoints {
 public:
  // In rising order of urgency.
  enum class Need { kNone, kByTime, kBySignal };

  // Collective. Takes the folder for this job alone.
  Checkpoints(const Job& job, CheckpointOptions options);

  [[nodiscard]] bool enabled() const { return !options_.folder.empty(); }
  [[nodiscard]] std::string PathOf(const std::string& name) const;

  // Collective. Saved with each checkpoint; a checkpoint to resume must have the same. For
  // options that are newer than it, it counts as having the values in `unrecorded`.
  void SetIdentity(Settings identity, const Settings& unrecorded);
  // Null for a run that starts afresh.
  [[nodiscard]] const Hdf5File* resumed() const { return resumed_ ? &*resumed_ : nullptr; }

  // This rank's view. Ranks must agree before they save.
  [[nodiscard]] Need need() const;
  // Collective, as `write` may be. It gets the new file on the last rank and null on the others.
  void Save(Need need, const std::function<void(Hdf5File*)>& write);
  // Lets a later run use the folder without --resume.
  void MarkFinished() const;

 private:
  void TakeFolder();

  const Job& job_;
  CheckpointOptions options_;
  Settings identity_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock_{nullptr, std::fclose};
  std::optional<Hdf5File> resumed_;
  Stopwatch since_saved_;
};

}  // namespace wordshard
