// Counts the pairs in a stretch of text, a few row blocks at a time, on all threads.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "wordshard/base/large_array.h"
#include "wordshard/cooc/block_grid.h"
#include "wordshard/cooc/counts.h"
#include "wordshard/cooc/layering.h"
#include "wordshard/text/corpus.h"

namespace wordshard {

// Tokens are sorted by word, and a thread takes a piece of that order. It deals the piece's pairs
// into their blocks and sums each, so its memory does not grow with the vocabulary, and even one
// frequent word is shared among threads.
class SegmentCounter {
 public:
  static constexpr std::size_t kBytesPerToken = 10;  // Itself, its position, and sorting.
  // What a thread holds for each pair in its piece, with its buffers' slack.
  static constexpr std::size_t kBytesPerPair = 2 * sizeof(WordPair) + sizeof(Count);

  // Fills `tokens` from position `first`, from any thread. The segment has a window's width of
  // context on each side; where the corpus ends, that is tokens which start lines.
  using ReadTokens = std::function<void(std::size_t first, std::span<Token> tokens)>;
  struct Limits {
    int threads = 1;
    std::size_t piece_pairs = 0;
    std::size_t reserved_counts = 0;  // The most to set addresses aside for. More may be counted.
  };

  // `size` includes the context, whose tokens count only as columns.
  SegmentCounter(std::size_t size, const ReadTokens& read, const BlockGrid& grid,
                 const Layering& layering, Limits limits);

  // Forgets the row blocks that it counted before.
  void CountRows(std::span<const std::size_t> row_blocks);
  // Adds a block of one of those rows. Safe from several threads.
  void AddBlock(BlockName name, CountSummer& summer) const;

 private:
  struct Piece {
    Interval positions;
    std::span<const Count> counts;
    std::vector<Count> own;             // Holds them if the reserved room is full.
    std::vector<std::uint32_t> starts;  // Of each block in the row, in BlockNumbers' order.
  };
  struct Thread {
    CountSummer summer;
    std::vector<std::vector<WordPair>> pairs;  // By block.
    CountBuffer<Count> counts;
  };

  void ReadColumns(const ReadTokens& read);
  void SortPositions();
  void DealPairs(Interval positions, std::span<std::vector<WordPair>> blocks) const;

  const BlockGrid& grid_;
  const Layering& layering_;
  Limits limits_;
  LargeArray<Token> columns_;  // The tokens, with each word as its block and then its place.
  LargeArray<std::uint32_t> positions_;    // In the order of those numbers.
  std::vector<std::uint32_t> row_starts_;  // Of each row block's positions.
  std::vector<Interval> pieces_of_row_;
  std::vector<Piece> pieces_;
  std::vector<Thread> threads_;
  CountBuffer<Count> counts_;  // Of the pieces, in the order in which they were finished.
};

}  // namespace wordshard
