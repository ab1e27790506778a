// Divides a job into lanes, which train small cells side by side.
#pragma once

#include <span>

#include "wordshard/study/cell_trainer.h"

namespace wordshard {

// Collective. Trains those of the runs that are unfinished. One rank divides its threads among
// processes, and several ranks divide into groups. `most_lanes` is 0 to let the texts' size decide.
// False if a run failed.
bool TrainRuns(Job& job, const ResourceOptions& resources, int most_lanes,
               std::span<const StudyRun> runs, const StudyFolder& folder,
               std::span<const SavedText> texts);

}  // namespace wordshard
