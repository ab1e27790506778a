// Joins the word counts of all scanners into one exact vocabulary.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "wordshard/job/job.h"
#include "wordshard/text/token_scanner.h"
#include "wordshard/text/vocabulary.h"

namespace wordshard {

// A word's hash names its bucket. Threads sum different buckets, and so do ranks, so that none
// holds all the rare words.
class VocabularyUnion {
 public:
  // The same on every rank.
  struct Found {
    Vocabulary vocabulary;
    std::uint64_t tokens = 0;
    std::uint64_t distinct_words = 0;
    std::uint64_t highest_count = 0;
  };

  // Sums this rank's scanners, and frees them.
  VocabularyUnion(const Job& job, std::vector<std::unique_ptr<TokenScanner>> scanners);

  // Collective.
  [[nodiscard]] Found Unite(const TextOptions& options, const WordTable* listed,
                            const Vocabulary* known) const;
  // For each scanner, what Renumber needs to give its tokens the ids of `corpus`. Frees the sums.
  [[nodiscard]] std::vector<std::vector<WordId>> NewIds(const Corpus& corpus) &&;

 private:
  // A scanner's words, by bucket.
  struct Sorted {
    std::vector<std::uint32_t> starts;  // Of each bucket, and the end.
    std::vector<WordId> ids;            // In the scanner.
    std::vector<WordId> bucket_ids;
  };
  [[nodiscard]] std::vector<Vocabulary> SumOwnedBuckets() const;

  const Job& job_;
  std::vector<Vocabulary> buckets_;
  std::vector<Sorted> scanners_;
};

// Calls body(id) for each id below `words`, on the job's threads.
template <class Body>
void ForEachWord(const Job& job, std::size_t words, const Body& body) {
  ParallelBatches(job.threads(), words, 1 << 10, [&](Interval ids, int /*thread*/) {
    for (auto id = static_cast<WordId>(ids.begin); id < ids.end; ++id) body(id);
  });
}

// The words of both, ranked by the sums of their counts.
[[nodiscard]] Vocabulary Joined(const Vocabulary& a, const Vocabulary& b, int threads);

}  // namespace wordshard
