// Gets each block's counts to the rank that owns its row, from a corpus or from a file.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "wordshard/cooc/counts_file.h"
#include "wordshard/job/job.h"
#include "wordshard/text/corpus.h"

namespace wordshard {

// A rank owns a run of neighbouring row blocks; none, if there are more ranks than blocks.
[[nodiscard]] inline Interval OwnedRows(const BlockGrid& grid, int rank, int ranks) {
  return EvenShare(grid.blocks(), rank, ranks);
}
[[nodiscard]] int OwnerOf(const BlockGrid& grid, std::size_t row_block, int ranks);

struct BlockRequest {
  const BlockGrid& grid;
  const Layering& layering;
  Interval row_blocks;  // Which of them are wanted.
  // Called once for each block, empty ones too, on its owner and from any thread. Counting passes
  // the layers of a block in turn, on one thread.
  TakeCounts take;
  std::function<void()> after_text;  // If there is one: counting needs the tokens no longer.
};

// Both are collective. Counting stays within the job's working memory, and spills partial counts.
void CountBlocks(Job& job, const Corpus& corpus, const BlockRequest& request);
void ReadBlocks(Job& job, const CountsFile& file, const BlockRequest& request);

// An estimate of what CountBlocks uses on this rank, given the cells in all blocks.
struct CountingNeeds {
  std::uint64_t working_bytes = 0;
  std::uint64_t partial_bytes = 0;  // In the store, beyond what the finished counts take there.
};
[[nodiscard]] CountingNeeds NeedsOfCounting(const Job& job, const Corpus& corpus,
                                            const BlockGrid& grid, const Layering& layering,
                                            std::uint64_t cells);

// What WriteCounts keeps in the store for each cell, at most.
inline constexpr std::uint64_t kStoredCellBytes = 3;

// Collective. The last rank writes the file.
void WriteCounts(Job& job, const Corpus& corpus, CountsShape shape, const Settings& origin,
                 const std::string& path);

}  // namespace wordshard
