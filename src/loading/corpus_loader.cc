#include "wordshard/loading/corpus_loader.h"

#include <malloc.h>

#include <array>
#include <atomic>
#include <numeric>

#include "loading/reading_team.h"
#include "loading/token_moves.h"
#include "loading/vocabulary_notes.h"
#include "loading/vocabulary_union.h"
#include "wordshard/comm/objects.h"
#include "wordshard/text/word_list.h"

namespace wordshard {
namespace {

// Each step is collective.
class Loader {
 public:
  Loader(Job& job, const TextOptions& options, Caller& caller)
      : job_(job), world_(job.world()), options_(options), caller_(caller) {}

  Corpus Load(std::span<const std::string> paths, const Vocabulary* known) {
    const ShardPlan plan = Plan(paths);
    corpus_.shards = plan.shards.size();
    corpus_.min_count = options_.FewestOccurrences();
    std::optional<WordTable> listed;
    world_.Together([&] {
      if (!options_.word_list.empty()) listed = ReadWordList(options_.word_list, options_.rules);
    });
    Reading reading = ReadTogether(job_, plan, options_, caller_);
    ReportRepairs(reading);
    for (Part& part : reading.parts) {
      for (TokenChunk& chunk : part.chunks) chunks_.push_back({&chunk, part.scanner});
    }

    VocabularyUnion words(job_, std::move(reading.scanners));
    world_.Together([&] { caller_.CheckCancelled(); });
    SetVocabulary(words.Unite(options_, listed ? &*listed : nullptr, known), listed, known);
    world_.Together([&] { caller_.CheckCancelled(); });
    const std::vector<std::vector<WordId>> new_ids = std::move(words).NewIds(corpus_);
    ForEachChunk([&](Chunk& chunk, std::vector<Token>& buffer) {
      Renumber(*chunk.contents, new_ids[chunk.scanner], job_.store(), buffer);
    });

    const std::vector<Holding> held = PlaceChunks(reading.parts, plan);
    SetChecksum();
    for (Chunk& chunk : chunks_) corpus_.tokens.Put(chunk.first, std::move(chunk.contents->tokens));
    const std::vector<Interval> shares = SharesOf(corpus_.size, world_.size());
    corpus_.share = shares[world_.rank()];
    MoveTokens(job_, held, shares, corpus_.tokens);
    return std::move(corpus_);
  }

 private:
  struct Chunk {
    TokenChunk* contents = nullptr;
    std::size_t scanner = 0;
    std::uint64_t first = 0;
    bool starts_line = false;  // Because of what came before it.
  };

  [[nodiscard]] ShardPlan Plan(std::span<const std::string> paths) const {
    if (caller_.has_source()) return {{Shard()}, std::vector(world_.size(), 0)};
    ShardPlan plan;
    world_.Together([&] {
      if (!world_.is_coordinator()) return;
      plan = PlanShards(paths, options_.decoding, world_.size(), job_.threads());
    });
    BroadcastObject(world_, plan, 0);
    return plan;
  }

  void ReportRepairs(const Reading& reading) const {
    std::array<std::uint64_t, 2> repairs = {0, reading.replaced_bytes};
    for (const auto& scanner : reading.scanners) repairs[0] += scanner->overlong_tokens();
    world_.StartAllreduce(std::span<std::uint64_t>(repairs), Reduction::kSum).Wait();
    if (world_.is_coordinator()) SayRepairs(repairs[0], repairs[1]);
  }

  void SetVocabulary(VocabularyUnion::Found found, const std::optional<WordTable>& listed,
                     const Vocabulary* known) {
    if (listed) CheckListedWords(job_, *listed, found.vocabulary, options_.word_list);
    CheckEnoughWords(found, options_);
    Vocabulary& all = corpus_.vocabulary;
    if (known == nullptr) {
      all = std::move(found.vocabulary);
      corpus_.occurrences = all.counts();
    } else {
      all = Joined(*known, found.vocabulary, job_.threads());
      corpus_.occurrences.resize(all.size());
      ForEachWord(job_, all.size(), [&](WordId id) {
        const std::optional<WordId> here = found.vocabulary.Find(all.word(id));
        corpus_.occurrences[id] = here ? found.vocabulary.counts()[*here] : 0;
      });
    }
    job_.Say(fmt::format("read {} tokens and {} distinct words; the vocabulary has {}",
                         found.tokens, found.distinct_words, all.size()));
    if (known == nullptr) ReportScatteredForms(job_, all, options_.rules);
  }

  void ForEachChunk(const std::function<void(Chunk&, std::vector<Token>& buffer)>& body) {
    std::vector<std::vector<Token>> buffers(job_.threads());
    world_.Together([&] {
      ParallelFor(job_.threads(), chunks_.size(), [&](std::size_t i, int thread) {
        if (thread == 0) caller_.CheckCancelled();
        body(chunks_[i], buffers[thread]);
      });
    });
  }

  // Sets the corpus's size, and where each chunk stands in it. Gives who holds what.
  std::vector<Holding> PlaceChunks(std::span<const Part> parts, const ShardPlan& plan) {
    std::vector<std::uint64_t> first_part(corpus_.shards + 1);  // Of each shard.
    for (const Part& part : parts) first_part[part.id.shard + 1] = part.id.number + 1;
    world_.StartAllreduce(std::span(first_part), Reduction::kMax).Wait();
    std::partial_sum(first_part.begin(), first_part.end(), first_part.begin());

    // A line's end is owed to the next token, however many chunks have none.
    const auto ends_line = [](bool before, std::uint64_t tokens, bool here) {
      return here || (before && tokens == 0);
    };
    struct Summary {
      std::uint64_t tokens = 0;
      std::uint64_t ends_line = 0;
      std::uint64_t rank = 0;
    };
    std::vector<Summary> summaries(first_part.back());
    for (const Part& part : parts) {
      Summary& summary = summaries[first_part[part.id.shard] + part.id.number];
      summary.rank = world_.rank();
      for (const TokenChunk& chunk : part.chunks) {
        summary.tokens += chunk.size();
        summary.ends_line = ends_line(summary.ends_line != 0, chunk.size(), chunk.ends_line);
      }
    }
    const std::span numbers(reinterpret_cast<std::uint64_t*>(summaries.data()),
                            summaries.size() * sizeof(Summary) / sizeof(std::uint64_t));
    world_.StartAllreduce(numbers, Reduction::kSum).Wait();

    for (std::size_t shard = 0; shard < corpus_.shards; ++shard) {
      if (!plan.shards[shard].whole_file) continue;
      std::uint64_t tokens = 0;
      for (auto i = first_part[shard]; i < first_part[shard + 1]; ++i)
        tokens += summaries[i].tokens;
      corpus_.tokens_in_one_stream = std::max(corpus_.tokens_in_one_stream, tokens);
    }

    std::vector<Holding> held;
    auto part = parts.begin();
    auto chunk = chunks_.begin();
    bool line_ended = true;
    for (const Summary& summary : summaries) {
      const auto rank = static_cast<int>(summary.rank);
      if (rank == world_.rank()) {
        std::uint64_t first = corpus_.size;
        bool ended = line_ended;
        for (const TokenChunk& contents : (part++)->chunks) {
          chunk->first = first;
          (chunk++)->starts_line = ended;
          first += contents.size();
          ended = ends_line(ended, contents.size(), contents.ends_line);
        }
      }
      if (held.empty() || held.back().rank != rank) held.push_back({{corpus_.size}, rank});
      held.back().positions.end = corpus_.size += summary.tokens;
      line_ended = ends_line(line_ended, summary.tokens, summary.ends_line != 0);
    }
    return held;
  }

  // Also marks the lines that start with a chunk.
  void SetChecksum() {
    std::atomic<std::uint64_t> total = 0;
    ForEachChunk([&](Chunk& chunk, std::vector<Token>& buffer) {
      SpillStore::Blob& blob = chunk.contents->tokens;
      std::span<const Token> tokens = blob.View(buffer);
      if (chunk.starts_line && !tokens.empty() && !StartsLine(tokens[0])) {
        tokens = buffer = std::vector(tokens.begin(), tokens.end());
        buffer[0] |= kLineStart;
        blob = job_.store().Put(std::as_bytes(tokens));
      }
      std::uint64_t sum = 0;
      std::uint64_t position = chunk.first;
      for (const Token token : tokens) sum += Mix(Mix(position++) + token);
      total += sum;
    });
    corpus_.checksum = world_.Allreduce(total.load(), Reduction::kSum);
    std::vector<std::uint64_t> hashes(corpus_.vocabulary.size());
    ForEachWord(job_, hashes.size(),
                [&](WordId id) { hashes[id] = StableHash(corpus_.vocabulary.word(id)); });
    for (const std::uint64_t hash : hashes) corpus_.checksum = Mix(corpus_.checksum + hash);
  }

  Job& job_;
  const Communicator& world_;
  const TextOptions& options_;
  Caller& caller_;
  std::vector<Chunk> chunks_;  // This rank's, in the corpus's order.
  Corpus corpus_;
};

}  // namespace

Corpus LoadCorpus(Job& job, const CorpusInput& input, const TextOptions& options,
                  const Vocabulary* known) {
  Caller caller(input);
  try {
    Corpus corpus = Loader(job, options, caller).Load(input.paths, known);
    malloc_trim(0);  // The scanners' tables leave holes between the chunks.
    return corpus;
  } catch (const Error&) {
    caller.RethrowIfThrown();
    throw;
  }
}

Corpus LoadCorpus(Job& job, std::span<const std::string> paths, const TextOptions& options,
                  const Vocabulary* known) {
  return LoadCorpus(job, CorpusInput{.paths = {paths.begin(), paths.end()}}, options, known);
}

Settings OriginOf(const Corpus& corpus, const TextOptions& options) {
  Settings origin = options.Record();
  origin["corpus_checksum"] = fmt::format("{:016x}", corpus.checksum);
  origin["corpus_tokens"] = static_cast<std::int64_t>(corpus.size);
  if (corpus.resample_seed) origin["resample_seed"] = *corpus.resample_seed;
  return origin;
}

}  // namespace wordshard
