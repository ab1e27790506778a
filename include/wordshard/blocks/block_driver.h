// Trains a block method on all ranks.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "wordshard/checkpoints/monitor.h"
#include "wordshard/cooc/counts_file.h"
#include "wordshard/job/footprint.h"
#include "wordshard/methods/block_method.h"
#include "wordshard/text/corpus.h"

namespace wordshard {

struct BlockTraining {
  BlockMethod& method;
  std::uint64_t seed = 0;
  // One of these two. The corpus's tokens are freed once they are counted.
  Corpus* corpus = nullptr;
  const CountsFile* counts = nullptr;
};

// What is known before anything is counted.
[[nodiscard]] Footprint ModelFootprint(const Job& job, const BlockMethod& method);

// Collective. Counts one row of blocks, and takes the others to be like it. `kept` is the counts
// file that the corpus will first be counted into, if any.
[[nodiscard]] Footprint FootprintOf(Job& job, const BlockTraining& training,
                                    std::optional<CountsShape> kept);

// Collective. The last rank gets the model's file, with its matrices and loss, not yet committed.
[[nodiscard]] std::optional<Hdf5File> TrainBlocks(const Run& run, const BlockTraining& training,
                                                  const std::string& output);

}  // namespace wordshard
