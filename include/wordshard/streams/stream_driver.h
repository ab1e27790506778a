// Trains a stream method on all ranks.
#pragma once

#include <optional>
#include <string>

#include "wordshard/checkpoints/monitor.h"
#include "wordshard/job/footprint.h"
#include "wordshard/methods/method_options.h"
#include "wordshard/methods/stream_method.h"

namespace wordshard {

struct StreamTask {
  const Corpus& corpus;
  StreamMethod& method;
  CommonOptions options;
};

// Collective.
[[nodiscard]] Footprint FootprintOf(const Job& job, const StreamTask& task);

// Collective. The last rank gets the model's file, with its matrices and loss, not yet committed.
[[nodiscard]] std::optional<Hdf5File> TrainStream(const Run& run, const StreamTask& task,
                                                  const std::string& output);

}  // namespace wordshard
