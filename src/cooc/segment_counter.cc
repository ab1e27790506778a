#include "wordshard/cooc/segment_counter.h"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <utility>

#include "wordshard/base/copy.h"

namespace wordshard {

SegmentCounter::SegmentCounter(std::size_t size, const ReadTokens& read, const BlockGrid& grid,
                               const Layering& layering, Limits limits)
    : grid_(grid),
      layering_(layering),
      limits_(limits),
      columns_(size),
      positions_(size - 2 * layering.window()),
      row_starts_(grid.blocks() + 1),
      pieces_of_row_(grid.blocks()) {
  while (std::ssize(threads_) < limits.threads) threads_.push_back({CountSummer(grid.widest())});
  ReadColumns(read);
  SortPositions();
}

void SegmentCounter::ReadColumns(const ReadTokens& read) {
  const auto blocks = static_cast<Token>(grid_.blocks());
  const int bits = grid_.place_bits();
  ParallelBatches(limits_.threads, columns_.view().size(), 1 << 16, [&](Interval part, int) {
    const std::span<Token> tokens = columns_.view().subspan(part.begin, part.size());
    read(part.begin, tokens);
    for (Token& token : tokens) {
      token = WordOf(token) % blocks << bits | WordOf(token) / blocks | (token & kLineStart);
    }
  });
}

// A counting sort, in which each part of the segment has its own counts.
void SegmentCounter::SortPositions() {
  const std::span<const Token> columns = columns_.view().subspan(layering_.window());
  const std::span<std::uint32_t> positions = positions_.view();
  const std::size_t places = std::size_t{1} << grid_.place_bits();
  const std::size_t words = grid_.blocks() * places;
  const std::size_t parts =
      std::clamp<std::size_t>(positions.size() / (2 * words), 1, limits_.threads);
  LargeArray<std::uint32_t> table(parts * words);
  const std::span<std::uint32_t> next = table.view();
  const auto for_each_token = [&](const auto& visit) {
    ParallelFor(limits_.threads, parts, [&](std::size_t part, int /*thread*/) {
      const Interval share = EvenShare(positions.size(), part, parts);
      for (std::size_t i = share.begin; i < share.end; ++i) {
        visit(i, WordOf(columns[i]), next[part * words + WordOf(columns[i])]);
      }
    });
  };
  for_each_token([](std::size_t /*i*/, WordId /*word*/, std::uint32_t& count) { ++count; });
  ParallelFor(limits_.threads, grid_.blocks(), [&](std::size_t block, int /*thread*/) {
    std::uint32_t total = 0;
    for (std::size_t word = block * places; word < (block + 1) * places; ++word) {
      for (std::size_t i = word; i < next.size(); i += words)
        total += std::exchange(next[i], total);
    }
    row_starts_[block + 1] = total;
  });
  std::partial_sum(row_starts_.begin(), row_starts_.end(), row_starts_.begin());
  const int bits = grid_.place_bits();
  for_each_token([&](std::size_t i, WordId word, std::uint32_t& in_row) {
    positions[row_starts_[word >> bits] + in_row++] = static_cast<std::uint32_t>(i);
  });
}

void SegmentCounter::CountRows(std::span<const std::size_t> row_blocks) {
  const std::size_t piece_tokens = DivideRoundingUp(limits_.piece_pairs, layering_.pairs());
  std::size_t pieces = 0;
  std::size_t all_pairs = 0;
  for (const std::size_t row : row_blocks) {
    const std::size_t first = row_starts_[row];
    const std::size_t tokens = row_starts_[row + 1] - first;
    all_pairs += tokens * layering_.pairs();
    pieces_of_row_[row] = {pieces, pieces + DivideRoundingUp(tokens, piece_tokens)};
    pieces_.resize(std::max<std::size_t>(pieces_.size(), pieces_of_row_[row].end));
    for (std::size_t i = 0; i < pieces_of_row_[row].size(); ++i) {
      const Interval share = EvenShare(tokens, i, pieces_of_row_[row].size());
      pieces_[pieces++].positions = {first + share.begin, first + share.end};
    }
  }
  // Mapping memory stops the threads that are touching new pages, so it is done before they start.
  const std::size_t piece_pairs = std::min(piece_tokens * layering_.pairs(), all_pairs);
  for (Thread& thread : threads_) thread.counts.Room(piece_pairs);
  const std::span<Count> room = counts_.Room(std::min(all_pairs, limits_.reserved_counts));
  std::atomic<std::size_t> used = 0;
  ParallelFor(limits_.threads, pieces, [&](std::size_t i, int thread) {
    auto& [summer, blocks, buffer] = threads_[thread];
    Piece& piece = pieces_[i];
    blocks.resize(layering_.layers() * grid_.blocks());
    DealPairs(piece.positions, blocks);
    Count* const counts = buffer.Room(piece_pairs).data();
    piece.starts.reserve(blocks.size() + 1);
    piece.starts.assign(1, 0);
    for (std::vector<WordPair>& pairs : blocks) {
      const Count* const end = summer.Sum(pairs, counts + piece.starts.back());
      piece.starts.push_back(static_cast<std::uint32_t>(end - counts));
      pairs.clear();
    }
    const std::size_t size = piece.starts.back();
    const std::size_t first = used.fetch_add(size);
    const bool fits = first + size <= room.size();
    piece.own = std::vector<Count>(fits ? 0 : size);
    Count* const home = fits ? room.data() + first : piece.own.data();
    piece.counts = {home, std::copy_n(counts, size, home)};
  });
}

void SegmentCounter::DealPairs(Interval positions, std::span<std::vector<WordPair>> blocks) const {
  constexpr std::size_t kLookAhead = 16;
  const int bits = grid_.place_bits();
  const Token place_mask = (Token{1} << bits) - 1;
  const std::size_t layer_size = grid_.blocks();
  const std::span<const Layering::Term> terms = layering_.by_distance;
  const std::size_t behind = layering_.symmetric ? terms.size() : 0;
  const Token* const columns = columns_.view().data() + terms.size();
  const std::span<const std::uint32_t> order = positions_.view();
  for (std::size_t i = positions.begin; i < positions.end; ++i) {
    const Token* const coming = columns + order[std::min(i + kLookAhead, order.size() - 1)];
    __builtin_prefetch(coming - behind);
    __builtin_prefetch(coming);
    __builtin_prefetch(coming + terms.size());
    const Token* const here = columns + order[i];
    const auto row = static_cast<std::uint16_t>(*here & place_mask);
    const auto deal = [&](const Layering::Term& term, WordId column) {
      blocks[term.layer * layer_size + (column >> bits)].push_back(
          {row, static_cast<std::uint16_t>(column & place_mask),
           static_cast<std::uint32_t>(term.weight)});
    };
    for (std::size_t d = 0; d < terms.size() && !StartsLine(here[d + 1]); ++d) {
      deal(terms[d], here[d + 1]);
    }
    for (std::size_t d = 0; d < behind && !StartsLine(*(here - d)); ++d) {
      deal(terms[d], WordOf(*(here - d - 1)));
    }
  }
}

void SegmentCounter::AddBlock(BlockName name, CountSummer& summer) const {
  const std::size_t block = name.layer * grid_.blocks() + name.column;
  const Interval pieces = pieces_of_row_[name.row];
  const auto part = [&](std::size_t i) {
    return pieces_[i].counts.first(pieces_[i].starts[block + 1]).subspan(pieces_[i].starts[block]);
  };
  std::size_t size = 0;
  for (std::size_t i = pieces.begin; i < pieces.end; ++i) size += part(i).size();
  auto out = summer.Extend(size).begin();
  for (std::size_t i = pieces.begin; i < pieces.end; ++i) out = CopyRange(part(i), out);
}

}  // namespace wordshard
