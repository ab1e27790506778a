// Hands a recipe and its data to the driver for its kind of method.
#pragma once

#include <optional>
#include <string>

#include "wordshard/cooc/counts_file.h"
#include "wordshard/methods/method_table.h"
#include "wordshard/streams/stream_driver.h"

namespace wordshard {

struct TrainingData {
  // One of these two. A block method frees the corpus's tokens when it has counted them.
  Corpus* corpus = nullptr;
  const CountsFile* counts = nullptr;
  Start start;
  Settings origin;  // How the text was read, and its fingerprint.

  [[nodiscard]] std::uint64_t tokens() const;
};

struct Drivers {
  Job& job;
  const Recipe& recipe;
  TrainingData data;

  // Both are collective.
  [[nodiscard]] Footprint Plan(bool with_checkpoints) const;
  // The last rank gets the whole model, not yet committed.
  [[nodiscard]] std::optional<Hdf5File> Train(Checkpoints& checkpoints, const RunLog& log,
                                              const std::string& output) const;
};

}  // namespace wordshard
