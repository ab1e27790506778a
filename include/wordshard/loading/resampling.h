// Bootstrap samples of a corpus's lines.
#pragma once

#include <cstdint>

#include "wordshard/job/job.h"
#include "wordshard/text/corpus.h"

namespace wordshard {

// Collective. Draws as many lines as `whole` has, with replacement, and the same on any ranks and
// threads. A line that is too long to be one of many is drawn in pieces. The sample shares the
// tokens of `whole`, which may be destroyed, and has the words of it that it holds often enough.
// `known` is what `whole` was loaded with, and its words all stay.
[[nodiscard]] Corpus Resampled(Job& job, const Corpus& whole, std::int64_t seed,
                               const Vocabulary* known = nullptr);

}  // namespace wordshard
