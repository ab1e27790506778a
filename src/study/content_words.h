// Tells content words from function words in any language, by how they are spread over the text.
#pragma once

#include <vector>

#include "wordshard/comm/communicator.h"
#include "wordshard/text/corpus.h"

namespace wordshard {

// Collective. Frequent words, with the likeliest to be content words first. Those come in bursts,
// where their subject is, so they are in fewer stretches of text than chance would put them in
// (Church and Gale's residual IDF).
[[nodiscard]] std::vector<WordId> RankContentWords(const Communicator& world, const Corpus& corpus);

}  // namespace wordshard
