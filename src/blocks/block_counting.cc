#include "wordshard/blocks/block_counting.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "wordshard/comm/objects.h"
#include "wordshard/cooc/packed_counts.h"
#include "wordshard/cooc/segment_counter.h"

namespace wordshard {
namespace {

// This rank's tokens and a window's width on each side, whichever ranks hold those.
class TokensWithContext {
 public:
  // Collective.
  TokensWithContext(const Communicator& world, const Corpus& corpus, std::size_t window)
      : corpus_(corpus), window_(window) {
    const Interval share = corpus.share;
    const std::uint64_t edge = std::min<std::uint64_t>(window, share.size());
    std::vector<Token> edges(2 * edge);
    corpus.tokens.Read(share.begin, std::span(edges).first(edge));
    corpus.tokens.Read(share.end - edge, std::span(edges).last(edge));
    // Shares follow from the corpus's size, so each rank knows its neighbours and what they send.
    std::vector<std::pair<Interval, std::vector<Token>>> received;
    Pending transfers;
    for (int rank = 0; rank < world.size(); ++rank) {
      const Interval theirs = ShareOfCorpus(corpus.size, rank, world.size());
      if (rank == world.rank() || share.size() == 0 ||
          Overlap(Widened(share), theirs).size() == 0) {
        continue;
      }
      received.emplace_back(theirs, 2 * std::min<std::uint64_t>(window, theirs.size()));
      transfers.Add(world.Receive(std::as_writable_bytes(std::span(received.back().second)), rank));
      transfers.Add(world.Send(std::as_bytes(std::span(edges)), rank));
    }
    transfers.Wait();
    for (const auto& [theirs, tokens] : received) {
      const std::size_t half = tokens.size() / 2;
      for (std::size_t i = 0; i < half; ++i) {
        edges_[theirs.begin + i] = tokens[i];
        edges_[theirs.end - half + i] = tokens[half + i];
      }
    }
  }

  // From a window's width before `position`.
  void Read(std::uint64_t position, std::span<Token> tokens) const {
    std::ranges::fill(tokens, kLineStart);
    const auto at = [&](std::uint64_t other) { return other + window_ - position; };
    const Interval wanted = {Back(position), Back(position + tokens.size())};
    const Interval held = Overlap(wanted, corpus_.share);
    if (held.size() > 0) {
      corpus_.tokens.Read(held.begin, tokens.subspan(at(held.begin), held.size()));
    }
    for (auto edge = edges_.lower_bound(wanted.begin);
         edge != edges_.end() && edge->first < wanted.end; ++edge) {
      tokens[at(edge->first)] = edge->second;
    }
  }

 private:
  [[nodiscard]] std::uint64_t Back(std::uint64_t position) const {
    return position - std::min<std::uint64_t>(window_, position);
  }
  [[nodiscard]] Interval Widened(Interval part) const {
    return {Back(part.begin), part.end + window_};
  }

  const Corpus& corpus_;
  std::size_t window_;
  std::map<std::uint64_t, Token> edges_;
};

// Text is counted in segments that fit the working memory. A segment's row blocks are counted in
// waves, each with a few for every owner. All ranks find the same pace.
struct Pace {
  Pace(const Job& job, const Corpus& corpus, const BlockGrid& grid, const Layering& layering) {
    const std::uint64_t ranks = job.world().size();
    const std::uint64_t threads = DivideRoundingUp(job.total_threads(), ranks);
    const std::uint64_t share = DivideRoundingUp(corpus.size, ranks);
    // A piece fits an L2 cache, unless that leaves it few pairs for each block. The threads' own
    // buffers get at most a quarter of the memory.
    const std::uint64_t best =
        std::clamp<std::uint64_t>(512 * grid.blocks() * layering.layers(), 1 << 17, 1 << 19);
    piece_pairs = std::clamp(job.working_bytes() / 4 / threads / SegmentCounter::kBytesPerPair,
                             kShortestPiece, best);

    // A wave has a few pieces to count, and a few blocks to sum, for each thread.
    const std::uint64_t row_pieces = 1 + share * layering.pairs() / grid.blocks() / piece_pairs;
    const std::uint64_t most_rows = DivideRoundingUp(grid.blocks(), ranks);
    const std::uint64_t tasks = std::min<std::uint64_t>(row_pieces * ranks, grid.blocks());
    waves = DivideRoundingUp(most_rows, DivideRoundingUp(kTasksPerThread * threads, tasks));
    rows_for_each_owner = DivideRoundingUp(most_rows, waves);

    // Each pair may be a new cell, which among ranks is also packed, sent and received.
    cell_bytes = sizeof(Count) + (ranks > 1 ? 3 * kPackedCellBytes : 0);
    const std::uint64_t bytes_per_token =
        SegmentCounter::kBytesPerToken + DivideRoundingUp(layering.pairs() * cell_bytes, waves);
    const std::uint64_t fitting = job.working_bytes() / 4 * 3 / bytes_per_token;
    // Each segment costs a pass over the vocabulary, so a shorter one would save nothing.
    segments = DivideRoundingUp(
        share, std::max<std::uint64_t>(std::min(fitting, kLongestSegment), grid.words()));
  }

  static constexpr std::uint64_t kShortestPiece = 1 << 10;
  static constexpr std::uint64_t kTasksPerThread = 4;
  static constexpr std::uint64_t kLongestSegment = std::uint64_t{1}
                                                   << 31;  // Positions have 32 bits.
  static constexpr std::uint64_t kPackedCellBytes = 7;     // With a weight.
  std::uint64_t piece_pairs;
  std::uint64_t waves;
  std::uint64_t rows_for_each_owner;
  std::uint64_t cell_bytes;
  std::uint64_t segments;
};

class Counter {
 public:
  Counter(Job& job, const Corpus& corpus, const BlockRequest& request)
      : job_(job),
        world_(job.world()),
        corpus_(corpus),
        request_(request),
        grid_(request.grid),
        pace_(job, corpus, grid_, request.layering),
        owned_(OwnedRows(grid_, world_.rank(), world_.size())),
        earlier_(owned_.size() * grid_.blocks()),
        summers_(CountSummer::ForEach(job.threads(), grid_.widest())) {}

  void Run() {
    const std::size_t window = request_.layering.window();
    const TokensWithContext tokens(world_, corpus_, window);
    for (std::uint64_t segment = 0; segment < pace_.segments; ++segment) {
      const Interval part = EvenShare(corpus_.share.size(), segment, pace_.segments);
      const auto read = [&](std::size_t first, std::span<Token> some) {
        tokens.Read(corpus_.share.begin + part.begin + first, some);
      };
      SegmentCounter counter(
          part.size() + 2 * window, read, grid_, request_.layering,
          {job_.threads(), pace_.piece_pairs, job_.working_bytes() / sizeof(Count)});
      if (segment + 1 == pace_.segments && request_.after_text) request_.after_text();
      for (std::size_t wave = 0; wave < pace_.waves; ++wave) {
        const std::vector<PackedBlocks> received = CountWave(counter, wave);
        const Interval rows = RowsOf(world_.rank(), wave);
        ParallelFor(job_.threads(), rows.size() * grid_.blocks(), [&](std::size_t i, int thread) {
          std::vector<std::string_view> parts;
          for (const PackedBlocks& blocks : received) {
            if (!blocks[i].empty()) parts.emplace_back(blocks[i]);
          }
          Gather({rows.begin + i / grid_.blocks(), i % grid_.blocks()}, counter, std::move(parts),
                 summers_[thread], segment + 1 == pace_.segments);
        });
      }
    }
  }

 private:
  // By row and column, each with all its layers. A block without cells has no bytes.
  using PackedBlocks = std::vector<std::string>;

  [[nodiscard]] Interval RowsOf(int owner, std::size_t wave) const {
    const Interval owned = OwnedRows(grid_, owner, world_.size());
    const std::uint64_t first = owned.begin + wave * pace_.rows_for_each_owner;
    return Overlap(Overlap({first, first + pace_.rows_for_each_owner}, owned), request_.row_blocks);
  }

  // Collective. Returns what other ranks have counted of this one's rows.
  std::vector<PackedBlocks> CountWave(SegmentCounter& counter, std::size_t wave) {
    std::vector<std::size_t> rows;
    std::vector<PackedBlocks> outgoing(world_.size());
    for (int owner = 0; owner < world_.size(); ++owner) {
      const Interval theirs = RowsOf(owner, wave);
      for (std::size_t row = theirs.begin; row < theirs.end; ++row) rows.push_back(row);
      if (owner != world_.rank()) outgoing[owner].resize(theirs.size() * grid_.blocks());
    }
    counter.CountRows(rows);
    if (world_.size() == 1 || rows.empty()) return {};  // Every rank has the same rows.

    ParallelFor(job_.threads(), rows.size() * grid_.blocks(), [&](std::size_t i, int thread) {
      const BlockName name = {rows[i / grid_.blocks()], i % grid_.blocks()};
      const int owner = OwnerOf(grid_, name.row, world_.size());
      if (owner == world_.rank()) return;
      outgoing[owner][(name.row - RowsOf(owner, wave).begin) * grid_.blocks() + name.column] =
          PackSum(name, counter, {}, summers_[thread]);
    });
    std::vector<std::string> messages(world_.size());
    ParallelFor(job_.threads(), messages.size(), [&](std::size_t owner, int /*thread*/) {
      const PackedBlocks blocks = std::move(outgoing[owner]);
      if (!std::ranges::all_of(blocks, &std::string::empty)) messages[owner] = Serialize(blocks);
    });
    messages = world_.Exchange(std::move(messages));
    std::erase(messages, "");
    std::vector<PackedBlocks> received(messages.size());
    ParallelFor(job_.threads(), messages.size(), [&](std::size_t i, int /*thread*/) {
      received[i] = Deserialize<PackedBlocks>(std::move(messages[i]));
    });
    return received;
  }

  // Passes each layer's sum of this rank's new counts and the packed parts.
  void Sum(BlockName name, const SegmentCounter& counter, std::vector<std::string_view> parts,
           CountSummer& summer, const TakeCounts& take) const {
    for (; name.layer < request_.layering.layers(); ++name.layer) {
      counter.AddBlock(name, summer);
      for (std::string_view& part : parts) {
        if (!UnpackCounts(part, grid_, name, summer)) {
          throw Error("counts were damaged in scratch space or between ranks.");
        }
      }
      take(name, summer.Sum());
    }
  }

  [[nodiscard]] std::string PackSum(BlockName name, const SegmentCounter& counter,
                                    std::vector<std::string_view> parts,
                                    CountSummer& summer) const {
    std::string packed;
    std::size_t cells = 0;
    Sum(name, counter, std::move(parts), summer, [&](BlockName, std::span<const Count> counts) {
      PackCounts(counts, grid_, packed);
      cells += counts.size();
    });
    if (cells == 0) packed.clear();
    return packed;
  }

  // Adds up all ranks' counts of one block, and stores the sum or, at the end, hands it over.
  void Gather(BlockName name, const SegmentCounter& counter, std::vector<std::string_view> parts,
              CountSummer& summer, bool finish) {
    // Stored sums are joined once the later ones outgrow the first. That bounds both their total
    // size and the work of joining.
    std::vector<SpillStore::Blob>& earlier =
        earlier_[(name.row - owned_.begin) * grid_.blocks() + name.column];
    std::size_t stored_bytes = 0;
    for (const SpillStore::Blob& blob : earlier) stored_bytes += blob.size();
    std::vector<SpillStore::Blob> joined;
    if (finish || (!earlier.empty() && stored_bytes > 2 * earlier[0].size())) joined.swap(earlier);
    std::vector<std::vector<char>> buffers(joined.size());
    for (std::size_t i = 0; i < joined.size(); ++i) {
      parts.emplace_back(joined[i].View(buffers[i]).data(), joined[i].size());
    }
    if (finish) return Sum(name, counter, std::move(parts), summer, request_.take);
    const std::string packed = PackSum(name, counter, std::move(parts), summer);
    if (!packed.empty()) earlier.push_back(job_.store().Put(std::as_bytes(std::span(packed))));
  }

  Job& job_;
  const Communicator& world_;
  const Corpus& corpus_;
  const BlockRequest& request_;
  const BlockGrid& grid_;
  Pace pace_;
  Interval owned_;
  std::vector<std::vector<SpillStore::Blob>> earlier_;  // By owned block: sums of past segments.
  std::vector<CountSummer> summers_;                    // By thread.
};

// Runs of blocks that each have a megabyte or more, but for the last.
std::vector<Interval> BatchesOf(std::span<const std::uint64_t> starts) {
  constexpr std::uint64_t kBatchBytes = 1 << 20;
  std::vector<Interval> batches;
  for (std::size_t first = 0, end = 1; end < starts.size(); ++end) {
    if (starts[end] - starts[first] < kBatchBytes && end + 1 < starts.size()) continue;
    batches.push_back({std::exchange(first, end), end});
  }
  return batches;
}

// Collective. The last rank has the writer. Its threads write its own blocks, and others send
// theirs.
void WriteBlocks(const Job& job, const BlockGrid& grid, std::span<const std::uint64_t> sizes,
                 std::span<SpillStore::Blob> owned, const CountsWriter* writer) {
  const Communicator& world = job.world();
  std::vector<std::uint64_t> all_starts(sizes.size() + 1);
  std::partial_sum(sizes.begin(), sizes.end(), all_starts.begin() + 1);
  for (int owner = 0; owner < world.size(); ++owner) {
    if (owner != world.rank() && writer == nullptr) continue;
    const Interval rows = OwnedRows(grid, owner, world.size());
    const auto starts =
        std::span(all_starts).subspan(rows.begin * grid.blocks(), rows.size() * grid.blocks() + 1);
    const std::vector<Interval> batches = BatchesOf(starts);
    ParallelFor(owner == world.last() ? job.threads() : 1, batches.size(), [&](std::size_t i, int) {
      const Interval batch = batches[i];
      const Interval place = {starts[batch.begin], starts[batch.end]};
      const auto fill = [&](std::span<std::byte> bytes) {
        if (owner != world.rank()) return world.Receive(bytes, owner).Wait();
        for (std::size_t block = batch.begin; block < batch.end; ++block) {
          const SpillStore::Blob blob = std::move(owned[block]);
          blob.Read(0, bytes.subspan(starts[block] - place.begin, blob.size()));
        }
      };
      if (writer != nullptr) return writer->Write(place, fill);
      std::vector<std::byte> packed(place.size());
      fill(packed);
      world.Send(packed, world.last()).Wait();
    });
  }
}

}  // namespace

int OwnerOf(const BlockGrid& grid, std::size_t row_block, int ranks) {
  return static_cast<int>(((row_block + 1) * ranks - 1) / grid.blocks());
}

void CountBlocks(Job& job, const Corpus& corpus, const BlockRequest& request) {
  Counter(job, corpus, request).Run();
}

void ReadBlocks(Job& job, const CountsFile& file, const BlockRequest& request) {
  const Interval rows =
      Overlap(OwnedRows(request.grid, job.world().rank(), job.world().size()), request.row_blocks);
  job.world().Together([&] { file.Read(request.layering, rows, job.threads(), request.take); });
}

CountingNeeds NeedsOfCounting(const Job& job, const Corpus& corpus, const BlockGrid& grid,
                              const Layering& layering, std::uint64_t cells) {
  const Pace pace(job, corpus, grid, layering);
  const std::uint64_t tokens = corpus.share.size() / pace.segments;
  const std::uint64_t pairs = tokens * layering.pairs();
  const std::uint64_t segment_cells = std::min(cells, pairs);
  const std::uint64_t piece_pairs = std::min(pace.piece_pairs * job.threads(), pairs / pace.waves);
  // A thread sums a block in two buffers, and then arranges it in two more.
  const std::uint64_t blocks = BlockNumbers(grid, layering.layers()).size();
  const std::uint64_t summed_cells =
      cells / blocks * std::min<std::uint64_t>(job.threads(), blocks);
  // Stored sums grow to about twice the finished counts before they are joined.
  const std::uint64_t stored_cells =
      std::min(segment_cells * (pace.segments - 1), 2 * cells / job.world().size());
  return {tokens * SegmentCounter::kBytesPerToken + segment_cells * pace.cell_bytes / pace.waves +
              piece_pairs * SegmentCounter::kBytesPerPair + summed_cells * 4 * sizeof(Count),
          stored_cells * Pace::kPackedCellBytes};
}

void WriteCounts(Job& job, const Corpus& corpus, CountsShape shape, const Settings& origin,
                 const std::string& path) {
  const Communicator& world = job.world();
  std::optional<BlockGrid> grid;
  world.Together([&] { grid.emplace(corpus.vocabulary.size(), shape.counting.block_size); });
  const std::size_t across = grid->blocks();
  const Interval rows = OwnedRows(*grid, world.rank(), world.size());
  std::vector<std::string> unfinished(rows.size() * across);
  std::vector<SpillStore::Blob> blocks(unfinished.size());
  std::vector<std::uint64_t> sizes(across * across);
  std::atomic<std::uint64_t> counted = 0;
  const auto keep = [&](BlockName name, std::span<const Count> counts) {
    const std::size_t i = (name.row - rows.begin) * across + name.column;
    PackCounts(counts, *grid, unfinished[i]);
    counted += counts.size();
    if (name.layer + 1 < shape.layers()) return;
    const std::string packed = std::move(unfinished[i]);
    blocks[i] = job.store().Put(std::as_bytes(std::span(packed)));
    sizes[name.row * across + name.column] = packed.size();
  };
  CountBlocks(job, corpus, {*grid, shape.Stored(), {0, across}, keep});
  world.StartAllreduce(std::span(sizes), Reduction::kSum).Wait();
  const std::uint64_t cells = world.Allreduce(counted.load(), Reduction::kSum);

  std::optional<CountsWriter> writer;
  world.Together([&] {
    if (world.is_last()) writer.emplace(path, corpus.vocabulary, shape, origin, sizes, cells);
  });
  WriteBlocks(job, *grid, sizes, blocks, writer ? &*writer : nullptr);
  world.Together([&] {
    if (writer) writer->Commit();
  });
}

}  // namespace wordshard
