// A run's options, checked and brought into line with the files that they name.
#pragma once

#include <optional>
#include <string>

#include "wordshard/training/training.h"

namespace wordshard {

class SettledOptions {
 public:
  // Finds all that can be found wrong before the corpus is read. It does not communicate.
  SettledOptions(const Job& job, TrainOptions asked, const TrainingText& text);
  SettledOptions(const SettledOptions&) = delete;
  SettledOptions& operator=(const SettledOptions&) = delete;

  // Takes what an earlier run's checkpoint had by default, so that this one can go on from it.
  void FollowCheckpoint(const Job& job, const Hdf5File& checkpoint);

  TrainOptions options;
  std::optional<Model> start;
  std::optional<CountsFile> counts;

 private:
  void MarkGiven();
  void CheckSources(const TrainingText& text) const;
  void Follow(const Settings& settled, const std::string& path);
  void FollowCounts(const CountsFile& file);
  void WarnOfUnusedOptions(const Job& job) const;

  OptionSet declared_;  // The options that a file may settle.
};

}  // namespace wordshard
