// Counts for a study's cells, and trains them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "wordshard/job/footprint.h"
#include "wordshard/study/saved_text.h"
#include "wordshard/study/study_folder.h"

namespace wordshard {

struct TrainOptions;
struct TrainingText;

// One run of training, and the models of narrower windows that are parts of its result.
struct StudyRun {
  const StudyCell* cell = nullptr;
  std::vector<const StudyCell*> parts;

  // Whether any of its models is missing.
  [[nodiscard]] bool Unfinished(const StudyFolder& folder) const;
  // For each of its models. An empty cause clears the record.
  void RecordFailure(const StudyFolder& folder, const std::string& cause) const;
};

// The same list whatever is finished, so that the tasks of a job array can share it out.
[[nodiscard]] std::vector<StudyRun> PlanRuns(std::span<const StudyCell> cells,
                                             std::span<const Settings> origins);

// Collective. Counts once for each block size, at the widest window that these runs need. They all
// train on this corpus.
void CountForRuns(Job& job, const Corpus& corpus, std::span<const StudyRun> runs,
                  const StudyFolder& folder);

// All calls are collective.
class CellTrainer {
 public:
  // `side_by_side` is how many cells train at once, for the record of their cost.
  CellTrainer(Job& job, const StudyFolder& folder, std::span<const SavedText> texts,
              int side_by_side)
      : job_(job), folder_(folder), texts_(texts), side_by_side_(side_by_side) {}

  // Empty for a cell that will fail.
  [[nodiscard]] Footprint Plan(const StudyCell& cell);
  // The cause of a failure is recorded in the folder.
  void Train(const StudyRun& run);

 private:
  [[nodiscard]] TrainOptions OptionsOf(const StudyCell& cell) const;
  [[nodiscard]] TrainingText TextOf(const StudyCell& cell);
  void TrainModel(const StudyCell& cell);

  Job& job_;
  const StudyFolder& folder_;
  std::span<const SavedText> texts_;
  int side_by_side_;
  std::optional<Corpus> corpus_;  // Kept from one cell to the next.
  std::size_t loaded_text_ = 0;
};

}  // namespace wordshard
