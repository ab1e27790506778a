// Joins the word counts of all readers into one exact vocabulary.
#pragma once

#include <cstdint>
#include <deque>

#include "wordshard/comm/communicator.h"
#include "wordshard/text/shard_reader.h"
#include "wordshard/text/vocabulary.h"

namespace wordshard {

struct VocabularyUnion {
  Vocabulary vocabulary;
  std::uint64_t tokens = 0;
  std::uint64_t distinct_words = 0;
  std::uint64_t highest_count = 0;
};

// Collective, and the same on every rank. Each word is summed by the one rank that its hash names,
// so no rank holds all the rare words.
[[nodiscard]] VocabularyUnion UniteVocabularies(const Communicator& world,
                                                const std::deque<ShardReader>& readers,
                                                const TextOptions& options, const WordTable* listed,
                                                const Vocabulary* known);

}  // namespace wordshard
