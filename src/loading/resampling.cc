#include "wordshard/loading/resampling.h"

#include <algorithm>
#include <atomic>
#include <limits>
#include <numeric>

#include "loading/token_moves.h"

namespace wordshard {
namespace {

// The lines that start within a stretch are one thread's work. Their copies are shuffled, so that
// none is trained twice in a row, but stay near, so that they stay on their rank.
constexpr std::uint64_t kStretchTokens = 1 << 16;

constexpr WordId kLeftOut = std::numeric_limits<WordId>::max();

// One huge line would be its own only sample.
std::uint64_t LongestWholeLine(std::uint64_t tokens) {
  return std::clamp<std::uint64_t>(tokens / 10, 2 * kRunTokens, 1 << 20);
}

// Each step is collective. A stretch belongs to the rank that holds its first token.
class Resampler {
 public:
  Resampler(Job& job, const Corpus& whole, std::uint64_t seed)
      : job_(job),
        world_(job.world()),
        size_(whole.size),
        seed_(seed),
        stretches_(DivideRoundingUp(size_, kStretchTokens)),
        ours_(StretchesOf(world_.rank())),
        source_(whole.tokens),
        lines_(ours_.size()) {
    FetchOverhang();
    FindLines();
    CutLongLines();
    Draw();
  }

  // Gives the sample its tokens, each as its word's new id, and without those that are kLeftOut.
  void Fill(Corpus& sample, std::vector<WordId> new_ids) {
    const auto source =
        std::make_shared<TokenStore::Source>(TokenStore::Source{source_, std::move(new_ids)});
    sample.tokens = {};
    std::vector<SpillStore::Blob> excerpts(ours_.size());
    std::vector<std::uint64_t> starts(stretches_ + 1);
    ForEachStretch([&](std::uint64_t stretch, int /*thread*/) {
      const std::vector<TokenStore::Excerpt> drawn = ExcerptsOf(stretch, source->new_ids);
      excerpts[stretch - ours_.begin] = job_.store().Put(std::as_bytes(std::span(drawn)));
      starts[stretch + 1] = drawn.empty() ? 0 : drawn.back().end;
    });
    Accumulate(starts);
    sample.size = starts.back();
    for (std::uint64_t stretch = ours_.begin; stretch < ours_.end; ++stretch) {
      sample.tokens.PutExcerpts(starts[stretch], std::move(excerpts[stretch - ours_.begin]), source,
                                stretch * kStretchTokens);
    }
    std::vector<Holding> held(world_.size());
    for (int rank = 0; rank < world_.size(); ++rank) {
      held[rank] = {{starts[StretchesOf(rank).begin], starts[StretchesOf(rank).end]}, rank};
    }
    const std::vector<Interval> shares = SharesOf(sample.size, world_.size());
    sample.share = shares[world_.rank()];
    MoveTokens(job_, held, shares, sample.tokens);
  }

 private:
  [[nodiscard]] Interval StretchesOf(int rank) const {
    const Interval share = ShareOfCorpus(size_, rank, world_.size());
    return {DivideRoundingUp(share.begin, kStretchTokens),
            DivideRoundingUp(share.end, kStretchTokens)};
  }
  [[nodiscard]] Interval PositionsOf(std::uint64_t stretch) const {
    return {stretch * kStretchTokens, std::min(size_, (stretch + 1) * kStretchTokens)};
  }
  void ForEachStretch(const std::function<void(std::uint64_t, int)>& body) const {
    world_.Together([&] {
      ParallelFor(job_.threads(), ours_.size(),
                  [&](std::size_t i, int thread) { body(ours_.begin + i, thread); });
    });
  }
  // From each stretch's amount, which its rank has put after its place, to where each starts.
  void Accumulate(std::vector<std::uint64_t>& starts) const {
    world_.StartAllreduce(std::span(starts), Reduction::kSum).Wait();
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
  }

  // A rank's last stretch, and that one's last line, may end beyond its share.
  void FetchOverhang() {
    std::vector<Interval> wanted = SharesOf(size_, world_.size());
    std::vector<Holding> held(world_.size());
    for (int rank = 0; rank < world_.size(); ++rank) {
      held[rank] = {wanted[rank], rank};
      if (StretchesOf(rank).size() == 0) continue;
      wanted[rank].end =
          std::min(size_, StretchesOf(rank).end * kStretchTokens + LongestWholeLine(size_));
    }
    MoveTokens(job_, held, wanted, source_);
  }

  void FindLines() {
    ForEachStretch([&](std::uint64_t stretch, int /*thread*/) {
      std::vector<Token> tokens(PositionsOf(stretch).size());
      source_.Read(PositionsOf(stretch).begin, tokens);
      std::vector<std::uint32_t>& starts = lines_[stretch - ours_.begin];
      for (std::uint32_t i = 0; i < tokens.size(); ++i) {
        if (StartsLine(tokens[i])) starts.push_back(i);
      }
    });
  }

  // Leaves in lines_ the starts of what can be drawn, and then where the last of those ends.
  void CutLongLines() {
    // The last line to start before each stretch, and the first to start after it.
    std::vector<std::uint64_t> before(stretches_ + 1);
    std::vector<std::uint64_t> after(stretches_ + 1, size_);
    for (std::uint64_t stretch = ours_.begin; stretch < ours_.end; ++stretch) {
      const std::vector<std::uint32_t>& starts = lines_[stretch - ours_.begin];
      if (starts.empty()) continue;
      before[stretch + 1] = PositionsOf(stretch).begin + starts.back();
      after[stretch] = PositionsOf(stretch).begin + starts.front();
    }
    world_.StartAllreduce(std::span(before), Reduction::kMax).Wait();
    world_.StartAllreduce(std::span(after), Reduction::kMin).Wait();
    for (std::uint64_t i = 1; i <= stretches_; ++i) {
      before[i] = std::max(before[i], before[i - 1]);
      after[stretches_ - i] = std::min(after[stretches_ - i], after[stretches_ - i + 1]);
    }

    std::atomic<int> cut = 0;
    ForEachStretch([&](std::uint64_t stretch, int /*thread*/) {
      const Interval here = PositionsOf(stretch);
      std::vector<std::uint32_t> edges;
      const auto add_edge = [&](std::uint64_t position) {
        edges.push_back(static_cast<std::uint32_t>(position - here.begin));
      };
      std::uint64_t last_end = here.begin;
      const auto add = [&](Interval line) {
        if (line.size() > LongestWholeLine(size_)) {
          cut = 1;
          const Interval part = Overlap(line, here);
          for (std::uint64_t at = part.begin; at < part.end; at += kRunTokens - at % kRunTokens) {
            add_edge(at);
          }
          last_end = part.end;
        } else if (line.begin >= here.begin && line.size() > 0) {
          add_edge(line.begin);
          last_end = line.end;
        }
      };
      std::uint64_t begin = before[stretch];
      for (const std::uint32_t start : lines_[stretch - ours_.begin]) {
        add({begin, here.begin + start});
        begin = here.begin + start;
      }
      add({begin, after[stretch + 1]});
      add_edge(last_end);
      lines_[stretch - ours_.begin] = std::move(edges);
    });
    if (world_.Allreduce(cut.load(), Reduction::kMax) == 0) return;
    job_.Say(fmt::format("--resample draws lines of more than {} tokens in pieces of {}",
                         LongestWholeLine(size_), kRunTokens));
  }

  // Every rank makes all the draws, and keeps those that fall on its own lines.
  void Draw() {
    first_line_.resize(stretches_ + 1);
    for (std::uint64_t i = 0; i < ours_.size(); ++i) {
      first_line_[ours_.begin + i + 1] = lines_[i].size() - 1;
    }
    Accumulate(first_line_);
    const std::uint64_t lines = first_line_.back();
    if (lines < 2) throw AgreedError("--resample draws lines, and the corpus is one short line.");
    const Interval own = {first_line_[ours_.begin], first_line_[ours_.end]};
    copies_ = std::vector<std::atomic<std::uint8_t>>(own.size());
    ParallelBatches(job_.threads(), lines, 1 << 16, [&](Interval draws, int /*thread*/) {
      __extension__ using Wide = unsigned __int128;
      Rng rng({seed_, StableHash("resample"), draws.begin});
      for (std::uint64_t i = 0; i < draws.size(); ++i) {
        const auto line = static_cast<std::uint64_t>(Wide{rng.Next()} * lines >> 64);
        if (line >= own.begin && line < own.end) ++copies_[line - own.begin];
      }
    });
  }

  // A word that is left out parts its line into two excerpts.
  [[nodiscard]] std::vector<TokenStore::Excerpt> ExcerptsOf(std::uint64_t stretch,
                                                            std::span<const WordId> new_ids) const {
    const std::vector<std::uint32_t>& edges = lines_[stretch - ours_.begin];
    const std::uint64_t first = first_line_[stretch] - first_line_[ours_.begin];
    std::vector<std::size_t> drawn;
    for (std::size_t line = 0; line + 1 < edges.size(); ++line) {
      drawn.insert(drawn.end(), copies_[first + line].load(), line);
    }
    Rng rng({seed_, StableHash("resample order"), stretch});
    Shuffle(std::span(drawn), rng);

    std::vector<Token> tokens(edges.back());
    source_.Read(PositionsOf(stretch).begin, tokens);
    std::vector<TokenStore::Excerpt> excerpts;
    constexpr std::uint32_t kStartBits = (1U << 31) - 1;
    std::uint32_t kept = 0;
    for (const std::size_t line : drawn) {
      const std::uint32_t kept_before = kept;
      for (std::uint32_t at = edges[line]; at < edges[line + 1]; ++at) {
        const std::uint32_t start = at;
        while (at < edges[line + 1] && new_ids[WordOf(tokens[at])] != kLeftOut) ++at;
        if (at == start) continue;
        excerpts.push_back({start & kStartBits, kept == kept_before, kept + (at - start)});
        kept = excerpts.back().end;
      }
    }
    return excerpts;
  }

  Job& job_;
  const Communicator& world_;
  std::uint64_t size_;
  std::uint64_t seed_;
  std::uint64_t stretches_;
  Interval ours_;
  TokenStore source_;
  std::vector<std::vector<std::uint32_t>> lines_;  // For each of ours, from its first position.
  std::vector<std::uint64_t> first_line_;          // Of every stretch, and the number of lines.
  std::vector<std::atomic<std::uint8_t>> copies_;  // Of each of our lines.
};

// Collective.
std::vector<std::uint64_t> CountOccurrences(const Job& job, const Corpus& corpus,
                                            std::size_t words) {
  // Each thread counts the frequent words by itself, or all would fight over their cache lines.
  const std::size_t frequent = std::min<std::size_t>(words, 1 << 15);
  std::vector<std::uint64_t> counts(words);
  job.world().Together([&] {
    ParallelFor(job.threads(), job.threads(), [&](std::size_t part, int /*thread*/) {
      std::vector<std::uint64_t> own(frequent);
      std::vector<Token> tokens;
      const Interval ours = EvenShare(corpus.share.size(), part, job.threads());
      for (std::uint64_t first = ours.begin; first < ours.end; first += tokens.size()) {
        tokens.resize(std::min(kStretchTokens, ours.end - first));
        corpus.tokens.Read(corpus.share.begin + first, tokens);
        for (const Token token : tokens) {
          const WordId word = WordOf(token);
          word < frequent ? ++own[word] : ++std::atomic_ref(counts[word]);
        }
      }
      for (WordId word = 0; word < frequent; ++word) std::atomic_ref(counts[word]) += own[word];
    });
  });
  job.world().StartAllreduce(std::span(counts), Reduction::kSum).Wait();
  return counts;
}

// A word that a sample lacks, or holds once or twice, would keep nearly its random start. Such
// vectors are all alike, and would be the neighbours of the most frequent words.
Vocabulary WordsOfSample(const Corpus& whole, std::span<const std::uint64_t> occurrences,
                         const Vocabulary* known, int threads) {
  std::vector<std::vector<WordCount>> groups(threads);
  std::atomic<std::size_t> present = 0;
  ParallelFor(threads, groups.size(), [&](std::size_t group, int /*thread*/) {
    const Interval ids = EvenShare(occurrences.size(), group, groups.size());
    std::size_t present_here = 0;
    for (auto id = static_cast<WordId>(ids.begin); id < ids.end; ++id) {
      const std::string_view word = whole.vocabulary.word(id);
      const std::optional<WordId> old = known != nullptr ? known->Find(word) : std::nullopt;
      if (!old && occurrences[id] < whole.min_count) continue;
      groups[group].push_back({word, occurrences[id] + (old ? known->counts()[*old] : 0)});
      present_here += occurrences[id] > 0 ? 1 : 0;
    }
    present += present_here;
  });
  if (present < 2) {
    throw AgreedError(
        "fewer than two words occur {} times or more in the sample that --resample drew. Lower "
        "--min-count, or give more text.",
        whole.min_count);
  }
  return Vocabulary::Ranked(groups, 0, threads);
}

}  // namespace

Corpus Resampled(Job& job, const Corpus& whole, std::int64_t seed, const Vocabulary* known) {
  Corpus sample{
      .checksum = Rng({whole.checksum, whole.min_count, static_cast<std::uint64_t>(seed)}).Next(),
      .shards = whole.shards,
      .tokens_in_one_stream = whole.tokens_in_one_stream,
      .min_count = whole.min_count,
      .resample_seed = seed};
  Resampler resampler(job, whole, seed);
  std::vector<WordId> new_ids(whole.vocabulary.size());
  std::iota(new_ids.begin(), new_ids.end(), 0);
  resampler.Fill(sample, new_ids);
  const std::vector<std::uint64_t> occurrences = CountOccurrences(job, sample, new_ids.size());

  sample.vocabulary = WordsOfSample(whole, occurrences, known, job.threads());
  sample.occurrences.resize(sample.vocabulary.size());
  for (WordId id = 0; id < new_ids.size(); ++id) {
    new_ids[id] = sample.vocabulary.Find(whole.vocabulary.word(id)).value_or(kLeftOut);
    if (new_ids[id] != kLeftOut) sample.occurrences[new_ids[id]] = occurrences[id];
  }
  resampler.Fill(sample, std::move(new_ids));
  job.Say(fmt::format("the sample has {} tokens, and its vocabulary {} words", sample.size,
                      sample.vocabulary.size()));
  return sample;
}

}  // namespace wordshard
