// Reads a corpus on all ranks at once.
#pragma once

#include <span>
#include <string>

#include "wordshard/job/job.h"
#include "wordshard/text/corpus.h"
#include "wordshard/text/text_rules.h"

namespace wordshard {

// Collective. The words of `known`, if given, are kept however rare they are, and their counts add
// to the corpus's.
[[nodiscard]] Corpus LoadCorpus(Job& job, std::span<const std::string> paths,
                                const TextOptions& options, const Vocabulary* known = nullptr);

// What identifies the text and how it was read, as attributes for the files made from it.
[[nodiscard]] Settings OriginOf(const Corpus& corpus, const TextOptions& options);

}  // namespace wordshard
