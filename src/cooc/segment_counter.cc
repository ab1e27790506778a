#include "wordshard/cooc/segment_counter.h"

#include <numeric>

namespace wordshard {

SegmentCounter::SegmentCounter(std::vector<Token> tokens, const BlockGrid& grid,
                               const Layering& layering)
    : grid_(grid),
      layering_(layering),
      place_bits_(static_cast<int>(std::bit_width(grid.widest() - 1))),
      columns_(std::move(tokens)) {
  std::vector<Token> column_of(grid.words());
  for (WordId word = 0; word < grid.words(); ++word) {
    column_of[word] = static_cast<Token>(grid.BlockOf(word) << place_bits_ | grid.PlaceOf(word));
  }
  for (Token& token : columns_) token = column_of[WordOf(token)] | (token & kLineStart);

  // A counting sort by column number, so that a row block's positions lie together.
  const auto begin = static_cast<std::uint32_t>(layering.window());
  const auto end = static_cast<std::uint32_t>(columns_.size() - layering.window());
  word_starts_.resize((grid.blocks() << place_bits_) + 2);
  for (std::uint32_t i = begin; i < end; ++i) ++word_starts_[WordOf(columns_[i]) + 2];
  std::partial_sum(word_starts_.begin(), word_starts_.end(), word_starts_.begin());
  positions_.resize(end - begin);
  for (std::uint32_t i = begin; i < end; ++i)
    positions_[word_starts_[WordOf(columns_[i]) + 1]++] = i;
}

void SegmentCounter::CountRow(std::size_t row_block, std::span<std::vector<Count>> blocks) const {
  constexpr std::size_t kLookAhead = 16;
  for (std::vector<Count>& block : blocks) block.clear();
  SparseAccumulator sums(blocks.size() << place_bits_);
  const std::size_t layer_size = grid_.blocks() << place_bits_;
  const std::size_t window = layering_.window();
  const std::span<const Layering::Term> terms = layering_.by_distance;
  for (std::size_t place = 0; place < grid_.SizeOf(row_block); ++place) {
    const std::size_t word = row_block << place_bits_ | place;
    if (word_starts_[word] == word_starts_[word + 1]) continue;
    for (std::size_t i = word_starts_[word]; i < word_starts_[word + 1]; ++i) {
      const Token* const coming =
          &columns_[positions_[std::min(i + kLookAhead, positions_.size() - 1)]];
      __builtin_prefetch(coming - window);
      __builtin_prefetch(coming + window);
      const Token* const here = &columns_[positions_[i]];
      for (std::size_t d = 0; d < window && !StartsLine(here[d + 1]); ++d) {
        sums.Add(terms[d].layer * layer_size + here[d + 1], terms[d].weight);
      }
      if (!layering_.symmetric) continue;
      for (std::size_t d = 0; d < window && !StartsLine(*(here - d)); ++d) {
        sums.Add(terms[d].layer * layer_size + WordOf(*(here - d - 1)), terms[d].weight);
      }
    }
    sums.Drain([&](std::size_t index, std::uint64_t value) {
      const auto column = static_cast<std::uint16_t>(index & ((1U << place_bits_) - 1));
      blocks[index >> place_bits_].push_back({static_cast<std::uint16_t>(place), column, value});
    });
  }
}

}  // namespace wordshard
