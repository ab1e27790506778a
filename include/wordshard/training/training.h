// The one entry point that trains: options and text in, a model out.
//
// It tells the observer what happens and prints nothing. It sets no environment variable or signal
// handler, and in a world of one it makes no MPI call. Runs with a Job each may share a process and
// a loaded corpus. Only --instruction-set outlasts a run: oneDNN takes that limit once, for good.
#pragma once

#include <string>

#include "wordshard/base/progress.h"
#include "wordshard/job/footprint.h"
#include "wordshard/text/text_source.h"
#include "wordshard/training/train_options.h"
#include "wordshard/training/trained_model.h"

namespace wordshard {

// Text to train on, in place of the options' corpus or counts. Give at most one of the first two.
struct TrainingText {
  TextSource sentences;            // Read once, on the calling thread of rank 0.
  const Corpus* corpus = nullptr;  // Loaded on the same ranks. It is left as it is.
  Settings origin;                 // That corpus's OriginOf.
};

// Trains in this process alone. Throws Cancelled if the observer cancels, and Error for a failure.
TrainedModel Train(const TrainOptions& options, const TrainingText& text = {},
                   const Observer& observer = {});

// The same, but collective, and with the job's resources in place of the options'.
TrainedModel Train(Job& job, const TrainOptions& options, const TrainingText& text = {},
                   const Observer& observer = {});

struct TrainingPlan {
  Footprint footprint;
  std::string text;  // What a dry run prints.
};

// Collective. Checks the options and reads the text as Train does, but writes nothing.
[[nodiscard]] TrainingPlan PlanTraining(Job& job, const TrainOptions& options,
                                        const TrainingText& text = {},
                                        const Observer& observer = {});

}  // namespace wordshard
