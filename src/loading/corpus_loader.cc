#include "wordshard/loading/corpus_loader.h"

#include <malloc.h>

#include <algorithm>
#include <deque>

#include "loading/vocabulary_union.h"
#include "wordshard/comm/objects.h"
#include "wordshard/text/shard_reader.h"
#include "wordshard/text/word_list.h"

namespace wordshard {
namespace {

struct LocalShard {
  std::size_t index = 0;  // In the plan.
  int reader = 0;
  ShardTokens tokens;
};

// Tokens on their way to the rank that will hold them.
struct Parcel {
  std::uint64_t first = 0;
  std::vector<Token> tokens;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& first& tokens;
  }
};

struct PlacedChunk {
  std::uint64_t first = 0;
  bool starts_line = false;  // Because of what came before its shard.
  SpillStore::Blob tokens;
};

void CheckEnoughWords(const VocabularyUnion& found, const TextOptions& options) {
  if (found.tokens == 0) throw AgreedError("the corpus is empty: it holds no words.");
  if (found.vocabulary.size() >= 2) return;
  const char* remedy = found.distinct_words < 2 ? "Give more text."
                       : options.max_vocab == 1 ? "Raise --max-vocab."
                                                : "Lower --min-count, or give more text.";
  throw AgreedError(
      "{} word occurs {} times or more, and training needs two. The corpus has {} tokens and {} "
      "distinct words, and the highest count is {}. {}",
      found.vocabulary.size() == 0 ? "no" : "only one", options.min_count, found.tokens,
      found.distinct_words, found.highest_count, remedy);
}

void CheckListedWords(const Job& job, const WordTable& listed, const Vocabulary& found,
                      const std::string& path) {
  std::vector<std::string_view> missing;
  for (WordId id = 0; id < listed.size(); ++id) {
    if (!found.Find(listed[id])) missing.push_back(listed[id]);
  }
  if (found.size() < 2) throw AgreedError("fewer than two words of '{}' are in the corpus.", path);
  if (missing.empty()) return;
  job.Say(fmt::format("{} of the {} entries in '{}' get no vector, such as '{}'", missing.size(),
                      listed.size(), path, missing[0]));
}

void SetVocabulary(Corpus& corpus, const Vocabulary& found, const Vocabulary* known) {
  Vocabulary all = known != nullptr ? *known : Vocabulary();
  for (WordId id = 0; id < found.size(); ++id) all.Add(found.word(id), found.counts()[id]);
  corpus.vocabulary = all.Ranked(0, 0);
  for (WordId id = 0; id < all.size(); ++id) {
    const auto here = found.Find(corpus.vocabulary.word(id));
    corpus.occurrences.push_back(here ? found.counts()[*here] : 0);
  }
}

// Prose that is split at white space alone learns "war", "war," and "War" apart.
void ReportScatteredForms(const Job& job, const Vocabulary& words, const TextRules& rules) {
  if (rules.tokenize != TextRules::Tokenize::kWhitespace || !job.world().is_coordinator()) return;
  const TextRules lower = {.lowercase = true, .language = rules.language};
  std::vector<std::string_view> punctuated;
  std::size_t capitalised = 0;
  for (WordId id = 0; id < words.size(); ++id) {
    const std::string_view word = words.word(id);
    const auto is_other_word = [&](std::string_view form) {
      return form != word && words.Find(form);
    };
    if (is_other_word(WithoutEdgePunctuation(word))) {
      punctuated.push_back(word);
    } else if (!rules.lowercase && is_other_word(Spell(word, lower))) {
      ++capitalised;
    }
  }
  const auto percent = [&](std::size_t count) {
    return (100 * count + words.size() / 2) / words.size();
  };
  if (percent(punctuated.size()) < 2) return;
  std::string note = fmt::format(
      "note: {}% of the vocabulary is other words with punctuation attached, such as '{}'. "
      "--tokenize words joins these forms",
      percent(punctuated.size()), punctuated[0]);
  if (capitalised > 0) {
    note += fmt::format(", and --lowercase another {}% that differ in case", percent(capitalised));
  }
  job.Say(note + '.');
}

void ReportRepairs(const Job& job, const std::deque<ShardReader>& readers) {
  std::uint64_t overlong = 0;
  std::uint64_t replaced = 0;
  for (const ShardReader& reader : readers) {
    overlong += reader.overlong_tokens();
    replaced += reader.replaced_bytes();
  }
  overlong = job.world().Allreduce(overlong, Reduction::kSum);
  replaced = job.world().Allreduce(replaced, Reduction::kSum);
  if (job.world().is_coordinator()) SayRepairs(overlong, replaced);
}

// Reads this rank's shards, sets the corpus's vocabulary, and leaves the tokens in its ids.
std::vector<LocalShard> ReadShards(Job& job, const std::vector<Shard>& plan,
                                   const TextOptions& options, const Vocabulary* known,
                                   Corpus& corpus) {
  std::vector<LocalShard> shards;
  for (std::size_t i = 0; i < plan.size(); ++i) {
    if (plan[i].rank == job.world().rank()) shards.push_back({i});
  }
  std::optional<WordTable> listed;
  job.world().Together([&] {
    if (!options.word_list.empty()) listed = ReadWordList(options.word_list, options.rules);
  });
  std::deque<ShardReader> readers;
  job.world().Together([&] {
    for (int i = 0; i < job.threads(); ++i) readers.emplace_back(options, job.store());
    ParallelFor(job.threads(), shards.size(), [&](std::size_t i, int thread) {
      shards[i].reader = thread;
      shards[i].tokens = readers[thread].Read(plan[shards[i].index]);
    });
  });
  ReportRepairs(job, readers);
  const VocabularyUnion found =
      UniteVocabularies(job.world(), readers, options, listed ? &*listed : nullptr, known);
  if (listed) CheckListedWords(job, *listed, found.vocabulary, options.word_list);
  CheckEnoughWords(found, options);
  SetVocabulary(corpus, found.vocabulary, known);

  job.world().Together([&] {
    ParallelFor(job.threads(), readers.size(), [&](std::size_t reader, int /*thread*/) {
      const WordTable& words = readers[reader].words();
      std::vector<WordId> new_ids(words.size());
      for (WordId id = 0; id < words.size(); ++id) {
        new_ids[id] =
            found.vocabulary.Find(words[id]) ? *corpus.vocabulary.Find(words[id]) : kDropped;
      }
      for (LocalShard& shard : shards) {
        if (shard.reader == static_cast<int>(reader)) Renumber(shard.tokens, new_ids, job.store());
      }
    });
  });
  job.Say(fmt::format("read {} tokens and {} distinct words; the vocabulary has {}", found.tokens,
                      found.distinct_words, corpus.vocabulary.size()));
  if (known == nullptr) ReportScatteredForms(job, corpus.vocabulary, options.rules);
  return shards;
}

// Gives each chunk its position in the corpus, and sets the corpus's size.
std::deque<PlacedChunk> PlaceChunks(const Communicator& world, std::size_t shard_count,
                                    std::vector<LocalShard> shards, Corpus& corpus) {
  std::vector<std::uint64_t> sizes(shard_count);
  std::vector<int> ends_line(shard_count);
  for (const LocalShard& shard : shards) {
    sizes[shard.index] = shard.tokens.size;
    ends_line[shard.index] = shard.tokens.ends_line ? 1 : 0;
  }
  world.StartAllreduce(std::span(sizes), Reduction::kSum).Wait();
  world.StartAllreduce(std::span(ends_line), Reduction::kSum).Wait();

  std::deque<PlacedChunk> chunks;
  auto shard = shards.begin();
  bool line_ended = true;
  for (std::size_t i = 0; i < shard_count; ++i) {
    if (shard != shards.end() && shard->index == i) {
      std::uint64_t first = corpus.size;
      for (SpillStore::Blob& chunk : (shard++)->tokens.chunks) {
        const std::size_t count = chunk.size() / sizeof(Token);
        if (count > 0)
          chunks.push_back({first, line_ended && first == corpus.size, std::move(chunk)});
        first += count;
      }
    }
    corpus.size += sizes[i];
    line_ended = ends_line[i] != 0 || (line_ended && sizes[i] == 0);
  }
  return chunks;
}

// Moves tokens to the ranks whose shares they are in, a few megabytes at a time.
void Spread(Job& job, std::deque<PlacedChunk> chunks, Corpus& corpus) {
  constexpr std::size_t kTokensAtATime = 1 << 20;
  const Communicator& world = job.world();
  corpus.share = ShareOfCorpus(corpus.size, world.rank(), world.size());
  std::uint64_t checksum = 0;
  const auto keep = [&](std::uint64_t first, std::span<const Token> tokens) {
    corpus.tokens.Put(job.store(), first, tokens);
    for (const Token token : tokens) checksum += Mix(Mix(first++) + token);
  };
  std::vector<Token> tokens;
  while (world.Allreduce(chunks.empty() ? 0 : 1, Reduction::kMax) != 0) {
    std::vector<std::vector<Parcel>> parcels(world.size());
    for (std::size_t taken = 0; taken < kTokensAtATime && !chunks.empty(); taken += tokens.size()) {
      tokens.resize(chunks.front().tokens.size() / sizeof(Token));
      chunks.front().tokens.Read(0, std::as_writable_bytes(std::span(tokens)));
      if (chunks.front().starts_line) tokens[0] |= kLineStart;
      const Interval held = {chunks.front().first, chunks.front().first + tokens.size()};
      chunks.pop_front();
      for (int rank = 0; rank < world.size(); ++rank) {
        const Interval part = Overlap(held, ShareOfCorpus(corpus.size, rank, world.size()));
        if (part.size() == 0) continue;
        const auto theirs = std::span(tokens).subspan(part.begin - held.begin, part.size());
        if (rank == world.rank()) keep(part.begin, theirs);
        if (rank != world.rank())
          parcels[rank].push_back({part.begin, {theirs.begin(), theirs.end()}});
      }
    }
    std::vector<std::string> messages(world.size());
    std::ranges::transform(parcels, messages.begin(), Serialize<std::vector<Parcel>>);
    for (std::string& message : world.Exchange(std::move(messages))) {
      for (const Parcel& parcel : Deserialize<std::vector<Parcel>>(std::move(message))) {
        keep(parcel.first, parcel.tokens);
      }
    }
  }
  corpus.checksum = world.Allreduce(checksum, Reduction::kSum);
  for (WordId id = 0; id < corpus.vocabulary.size(); ++id) {
    corpus.checksum = Mix(corpus.checksum + StableHash(corpus.vocabulary.word(id)));
  }
}

}  // namespace

Corpus LoadCorpus(Job& job, std::span<const std::string> paths, const TextOptions& options,
                  const Vocabulary* known) {
  const Communicator& world = job.world();
  std::vector<Shard> plan;
  world.Together([&] {
    if (!world.is_coordinator()) return;
    plan = PlanShards(paths, options.decoding, world.size(), job.threads());
  });
  BroadcastObject(world, plan, 0);

  Corpus corpus{.shards = plan.size()};
  std::vector<LocalShard> shards = ReadShards(job, plan, options, known, corpus);
  Spread(job, PlaceChunks(world, plan.size(), std::move(shards), corpus), corpus);
  malloc_trim(0);  // The readers' tables leave holes between the chunks.
  return corpus;
}

Settings OriginOf(const Corpus& corpus, const TextOptions& options) {
  Settings origin = options.Record();
  origin["corpus_checksum"] = fmt::format("{:016x}", corpus.checksum);
  origin["corpus_tokens"] = static_cast<std::int64_t>(corpus.size);
  return origin;
}

}  // namespace wordshard
