#include "loading/vocabulary_union.h"

#include <algorithm>

#include "wordshard/comm/objects.h"

namespace wordshard {
namespace {

struct WordCounts {
  std::string words;  // Each ends in NUL, which no text holds.
  std::vector<std::uint64_t> counts;

  void Add(std::string_view word, std::uint64_t count) {
    words.append(word) += '\0';
    counts.push_back(count);
  }
  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& words& counts;
  }
};

Vocabulary SumOf(std::vector<std::string> messages) {
  Vocabulary sum;
  for (std::string& message : messages) {
    const auto part = Deserialize<WordCounts>(std::move(message));
    const char* next = part.words.data();
    for (const std::uint64_t count : part.counts) {
      const std::string_view word(next);
      sum.Add(word, count);
      next += word.size() + 1;
    }
  }
  return sum;
}

std::vector<std::string> SplitAmongOwners(const std::deque<ShardReader>& readers, int ranks) {
  std::vector<WordCounts> parts(ranks);
  for (const ShardReader& reader : readers) {
    for (WordId id = 0; id < reader.words().size(); ++id) {
      parts[StableHash(reader.words()[id]) % ranks].Add(reader.words()[id], reader.counts()[id]);
    }
  }
  std::vector<std::string> messages(ranks);
  std::ranges::transform(parts, messages.begin(), Serialize<WordCounts>);
  return messages;
}

}  // namespace

VocabularyUnion UniteVocabularies(const Communicator& world, const std::deque<ShardReader>& readers,
                                  const TextOptions& options, const WordTable* listed,
                                  const Vocabulary* known) {
  const Vocabulary owned = SumOf(world.Exchange(SplitAmongOwners(readers, world.size())));
  WordCounts frequent;
  std::uint64_t tokens = 0;
  std::uint64_t highest_count = 0;
  for (WordId id = 0; id < owned.size(); ++id) {
    const std::uint64_t count = owned.counts()[id];
    tokens += count;
    highest_count = std::max(highest_count, count);
    const bool wanted = listed != nullptr ? listed->Find(owned.word(id)).has_value()
                                          : count >= static_cast<std::uint64_t>(options.min_count);
    if (wanted || (known != nullptr && known->Find(owned.word(id)))) {
      frequent.Add(owned.word(id), count);
    }
  }
  Vocabulary all = SumOf(world.Exchange(std::vector(world.size(), Serialize(frequent))));
  return {all.Ranked(0, options.max_vocab), world.Allreduce(tokens, Reduction::kSum),
          world.Allreduce(std::uint64_t{owned.size()}, Reduction::kSum),
          world.Allreduce(highest_count, Reduction::kMax)};
}

}  // namespace wordshard
