// Reads a corpus on all ranks at once.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "wordshard/job/job.h"
#include "wordshard/text/corpus.h"
#include "wordshard/text/text_rules.h"
#include "wordshard/text/text_source.h"

namespace wordshard {

// What either callback throws comes out of LoadCorpus unchanged, on the rank where it was thrown.
struct CorpusInput {
  // One of these two, and the same one on every rank.
  std::vector<std::string> paths;
  TextSource source;  // Pulled once, by rank 0, on the calling thread.
  // If given, it is called on the calling thread about every 20 ms, and throws to cancel.
  std::function<void()> check_cancelled;
};

// Collective. The words of `known`, if given, are kept however rare they are, and their counts add
// to the corpus's.
[[nodiscard]] Corpus LoadCorpus(Job& job, const CorpusInput& input, const TextOptions& options,
                                const Vocabulary* known = nullptr);
[[nodiscard]] Corpus LoadCorpus(Job& job, std::span<const std::string> paths,
                                const TextOptions& options, const Vocabulary* known = nullptr);

// What identifies the text and how it was read, as attributes for the files made from it.
[[nodiscard]] Settings OriginOf(const Corpus& corpus, const TextOptions& options);

}  // namespace wordshard
