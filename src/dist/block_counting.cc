#include "wordshard/dist/block_counting.h"

#include <algorithm>
#include <map>
#include <optional>

#include "wordshard/comm/objects.h"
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
    std::vector<std::string> all = world.Exchange(std::vector(world.size(), Serialize(edges)));
    for (int rank = 0; rank < world.size(); ++rank) {
      const Interval theirs = EvenShare(corpus.size, rank, world.size());
      const auto tokens = Deserialize<std::vector<Token>>(std::move(all[rank]));
      const std::size_t half = tokens.size() / 2;
      for (std::size_t i = 0; i < half; ++i) {
        edges_[theirs.begin + i] = tokens[i];
        edges_[theirs.end - half + i] = tokens[half + i];
      }
    }
  }

  [[nodiscard]] std::vector<Token> Around(Interval segment) const {
    std::vector<Token> tokens(segment.size() + 2 * window_, kLineStart);
    const auto at = [&](std::uint64_t position) { return position + window_ - segment.begin; };
    const Interval wanted = {segment.begin - std::min<std::uint64_t>(window_, segment.begin),
                             segment.end + window_};
    const Interval held = Overlap(wanted, corpus_.share);
    corpus_.tokens.Read(held.begin, std::span(tokens).subspan(at(held.begin), held.size()));
    for (auto edge = edges_.lower_bound(wanted.begin);
         edge != edges_.end() && edge->first < wanted.end; ++edge) {
      tokens[at(edge->first)] = edge->second;
    }
    return tokens;
  }

 private:
  const Corpus& corpus_;
  std::size_t window_;
  std::map<std::uint64_t, Token> edges_;
};

// Text is counted in segments that fit the working memory. A segment's row blocks are counted in
// waves, each with a few for every owner.
struct Pace {
  Pace(const Job& job, const Corpus& corpus, const BlockGrid& grid, const Layering& layering) {
    const std::size_t ranks = job.world().size();
    rows_for_each_owner = DivideRoundingUp(job.total_threads(), ranks * ranks);
    waves = DivideRoundingUp(DivideRoundingUp(grid.blocks(), ranks), rows_for_each_owner);
    // Each pair may be a new cell, and a cell may be held twice, counted and received.
    const double pairs = static_cast<double>(layering.window()) * (layering.symmetric ? 2 : 1);
    const double bytes_per_token =
        kIndexBytes + 2 * pairs * sizeof(Count) / static_cast<double>(waves);
    const auto fitting =
        static_cast<std::uint64_t>(static_cast<double>(job.working_bytes()) / bytes_per_token);
    // Each segment costs a pass over the vocabulary, so a shorter one would save nothing.
    const std::uint64_t longest =
        std::max<std::uint64_t>(std::min(fitting, kLongestSegment), grid.words());
    segments = DivideRoundingUp(DivideRoundingUp(corpus.size, ranks), longest);
  }

  static constexpr std::uint64_t kIndexBytes = 8;  // A token and its position.
  static constexpr std::uint64_t kLongestSegment = std::uint64_t{1} << 26;
  std::size_t rows_for_each_owner;
  std::size_t waves;
  std::uint64_t segments;
};

class Counter {
 public:
  Counter(Job& job, const Corpus& corpus, const BlockRequest& request)
      : job_(job),
        world_(job.world()),
        corpus_(corpus),
        request_(request),
        numbers_(request.grid, request.layering.layers()),
        pace_(job, corpus, request.grid, request.layering),
        owned_(OwnedRows(request.grid, world_.rank(), world_.size())),
        earlier_(owned_.size() * numbers_.in_row()),
        counted_(world_.size(), Blocks(pace_.rows_for_each_owner * numbers_.in_row())),
        received_(counted_) {}

  void Run() {
    const TokensWithContext tokens(world_, corpus_, request_.layering.window());
    for (std::uint64_t segment = 0; segment < pace_.segments; ++segment) {
      const Interval part = EvenShare(corpus_.share.size(), segment, pace_.segments);
      const SegmentCounter counter(
          tokens.Around({corpus_.share.begin + part.begin, corpus_.share.begin + part.end}),
          request_.grid, request_.layering);
      for (std::size_t wave = 0; wave < pace_.waves; ++wave) {
        CountWave(counter, wave);
        SendToOwners();
        const Interval rows = RowsOf(world_.rank(), wave);
        ParallelFor(job_.threads(), rows.size() * numbers_.in_row(), [&](std::size_t i, int) {
          Gather(i, rows.begin * numbers_.in_row() + i, segment + 1 == pace_.segments);
        });
      }
    }
  }

 private:
  using Blocks = std::vector<std::vector<Count>>;

  [[nodiscard]] Interval RowsOf(int owner, std::size_t wave) const {
    const Interval owned = OwnedRows(request_.grid, owner, world_.size());
    const std::uint64_t first = owned.begin + wave * pace_.rows_for_each_owner;
    return Overlap(Overlap({first, first + pace_.rows_for_each_owner}, owned), request_.row_blocks);
  }

  void CountWave(const SegmentCounter& counter, std::size_t wave) {
    const std::size_t each = pace_.rows_for_each_owner;
    ParallelFor(job_.threads(), world_.size() * each, [&](std::size_t task, int /*thread*/) {
      const auto owner = static_cast<int>(task / each);
      const Interval rows = RowsOf(owner, wave);
      const auto blocks =
          std::span(counted_[owner]).subspan(task % each * numbers_.in_row(), numbers_.in_row());
      for (std::vector<Count>& block : blocks) block.clear();
      if (task % each < rows.size()) counter.CountRow(rows.begin + task % each, blocks);
    });
  }

  void SendToOwners() {
    std::vector<std::string> sizes;
    for (const Blocks& blocks : counted_) {
      std::vector<std::uint64_t> of_blocks(blocks.size());
      std::ranges::transform(blocks, of_blocks.begin(), &std::vector<Count>::size);
      sizes.push_back(Serialize(of_blocks));
    }
    sizes = world_.Exchange(std::move(sizes));
    Pending transfers;
    for (int peer = 0; peer < world_.size(); ++peer) {
      if (peer == world_.rank()) continue;
      const auto coming = Deserialize<std::vector<std::uint64_t>>(std::move(sizes[peer]));
      for (std::size_t i = 0; i < coming.size(); ++i) {
        received_[peer][i].resize(coming[i]);
        transfers.Add(world_.Receive(std::as_writable_bytes(std::span(received_[peer][i])), peer));
        transfers.Add(world_.Send(std::as_bytes(std::span(counted_[peer][i])), peer));
      }
    }
    transfers.Wait();
  }

  // Adds up all ranks' counts of one block, and stores the sum or, at the end, hands it over.
  void Gather(std::size_t place_in_wave, std::size_t number, bool finish) {
    std::vector<std::span<const Count>> parts;
    for (int rank = 0; rank < world_.size(); ++rank) {
      const auto& part = (rank == world_.rank() ? counted_ : received_)[rank][place_in_wave];
      if (!part.empty()) parts.emplace_back(part);
    }
    // Stored sums are joined once the later ones outgrow the first. That bounds both their total
    // size and the work of joining.
    std::vector<SpillStore::Blob>& earlier = earlier_[number - owned_.begin * numbers_.in_row()];
    std::size_t stored_bytes = 0;
    for (const SpillStore::Blob& blob : earlier) stored_bytes += blob.size();
    std::vector<SpillStore::Blob> joined;
    if (finish || (!earlier.empty() && stored_bytes > 2 * earlier[0].size())) joined.swap(earlier);
    Blocks buffers(joined.size());
    for (std::size_t i = 0; i < joined.size(); ++i) parts.push_back(joined[i].View(buffers[i]));

    std::vector<Count> sum;
    if (parts.size() > 1) sum = SumCounts(parts, request_.grid.widest());
    const std::span<const Count> counts = parts.size() == 1 ? parts[0] : sum;
    if (finish) return request_.take(numbers_.NameOf(number), counts);
    if (!counts.empty()) earlier.push_back(job_.store().Put(std::as_bytes(counts)));
  }

  Job& job_;
  const Communicator& world_;
  const Corpus& corpus_;
  const BlockRequest& request_;
  BlockNumbers numbers_;
  Pace pace_;
  Interval owned_;
  std::vector<std::vector<SpillStore::Blob>> earlier_;  // By owned block: sums of past segments.
  std::vector<Blocks> counted_;                         // By owner.
  std::vector<Blocks> received_;                        // By sender.
};

}  // namespace

int OwnerOf(const BlockGrid& grid, std::size_t row_block, int ranks) {
  return static_cast<int>(((row_block + 1) * ranks - 1) / grid.blocks());
}

void CountBlocks(Job& job, const Corpus& corpus, const BlockRequest& request) {
  Counter(job, corpus, request).Run();
}

void ReadBlocks(Job& job, const CountsFile& file, const BlockRequest& request) {
  const BlockNumbers numbers(request.grid, request.layering.layers());
  const Interval rows =
      Overlap(OwnedRows(request.grid, job.world().rank(), job.world().size()), request.row_blocks);
  job.world().Together([&] {
    ParallelFor(job.threads(), rows.size() * numbers.in_row(), [&](std::size_t i, int /*thread*/) {
      const BlockName name = numbers.NameOf(rows.begin * numbers.in_row() + i);
      request.take(name, file.Read(request.layering, name));
    });
  });
}

CountingNeeds NeedsOfCounting(const Job& job, const Corpus& corpus, const BlockGrid& grid,
                              const Layering& layering, std::uint64_t cells) {
  const Pace pace(job, corpus, grid, layering);
  const std::uint64_t ranks = job.world().size();
  const std::uint64_t tokens = corpus.share.size() / pace.segments;
  const std::uint64_t segment_bytes = std::min(cells, tokens * layering.window()) * sizeof(Count);
  // Stored sums grow to about twice the finished counts before they are joined.
  return {
      tokens * Pace::kIndexBytes + segment_bytes / pace.waves * std::min<std::uint64_t>(ranks, 2),
      std::min(segment_bytes * (pace.segments - 1), 2 * cells * sizeof(Count) / ranks)};
}

void WriteCounts(Job& job, const Corpus& corpus, CountsShape shape, const Settings& origin,
                 const std::string& path) {
  const Communicator& world = job.world();
  std::optional<BlockGrid> grid;
  world.Together([&] { grid.emplace(corpus.vocabulary.size(), shape.counting.block_size); });
  const BlockNumbers numbers(*grid, shape.layers());
  std::vector<SpillStore::Blob> blocks(numbers.size());
  std::vector<std::uint64_t> sizes(numbers.size());
  const auto keep = [&](BlockName name, std::span<const Count> counts) {
    blocks[numbers.Of(name)] = job.store().Put(std::as_bytes(counts));
    sizes[numbers.Of(name)] = counts.size();
  };
  CountBlocks(job, corpus, {*grid, shape.Stored(), {0, grid->blocks()}, keep});
  world.StartAllreduce(std::span(sizes), Reduction::kSum).Wait();

  std::optional<CountsWriter> writer;
  world.Together([&] {
    if (world.is_last()) writer.emplace(path, corpus.vocabulary, shape, origin, sizes);
  });
  std::vector<Count> buffer;
  for (std::size_t number = 0; number < sizes.size(); ++number) {
    const int owner = OwnerOf(*grid, numbers.NameOf(number).row, world.size());
    const SpillStore::Blob block = std::move(blocks[number]);
    if (owner == world.rank() && writer) {
      writer->Append(block.View(buffer));
    } else if (owner == world.rank()) {
      world.Send(std::as_bytes(block.View(buffer)), world.last()).Wait();
    } else if (writer) {
      buffer.resize(sizes[number]);
      world.Receive(std::as_writable_bytes(std::span(buffer)), owner).Wait();
      writer->Append(buffer);
    }
  }
  world.Together([&] {
    if (writer) writer->Commit();
  });
}

}  // namespace wordshard
