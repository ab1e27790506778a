// Counts the pairs in a stretch of text, one row of the matrix at a time.
#pragma once

#include <span>
#include <vector>

#include "wordshard/cooc/block_grid.h"
#include "wordshard/cooc/counts.h"
#include "wordshard/cooc/layering.h"
#include "wordshard/text/corpus.h"

namespace wordshard {

class SegmentCounter {
 public:
  // `tokens` is the segment with a window's width of context on each side; where the corpus ends,
  // that is tokens which start lines. Only the segment's own tokens count as rows.
  SegmentCounter(std::vector<Token> tokens, const BlockGrid& grid, const Layering& layering);

  // Replaces the counts of each block in the row, in BlockNumbers' order. Each comes out sorted by
  // row and column. Safe from several threads.
  void CountRow(std::size_t row_block, std::span<std::vector<Count>> blocks) const;

 private:
  const BlockGrid& grid_;
  const Layering& layering_;
  int place_bits_;
  std::vector<Token> columns_;  // The tokens, with each word as its block and then its place.
  std::vector<std::uint32_t> word_starts_;
  std::vector<std::uint32_t> positions_;  // Grouped by word.
};

}  // namespace wordshard
