// Trains those of a study's cells that are not finished yet.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "wordshard/job/job.h"
#include "wordshard/study/study_folder.h"
#include "wordshard/text/corpus.h"

namespace wordshard {

// One run of training, and the models of narrower windows that are parts of its result.
struct StudyRun {
  const StudyCell* cell = nullptr;
  std::vector<const StudyCell*> parts;
};

// The same list whatever is finished, so that the tasks of a job array can share it out.
[[nodiscard]] std::vector<StudyRun> PlanRuns(std::span<const StudyCell> cells);

// All calls are collective.
class CellTrainer {
 public:
  CellTrainer(Job& job, Corpus& corpus, const StudyFolder& folder)
      : job_(job), corpus_(corpus), folder_(folder) {}

  // Counts once for each block size, at the widest window that an unfinished run needs.
  void Count(std::span<const StudyRun> runs);
  // False after a failure, whose cause is then recorded in the folder.
  [[nodiscard]] bool Train(const StudyRun& run) const;

 private:
  [[nodiscard]] bool Finished(const StudyCell& cell) const;
  void TrainModel(const StudyCell& cell) const;

  Job& job_;
  Corpus& corpus_;
  const StudyFolder& folder_;
  std::map<int, std::string> counting_failures_;  // By block size.
};

}  // namespace wordshard
