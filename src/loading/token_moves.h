// Gives each rank the tokens that it wants, from the ranks that hold them.
#pragma once

#include <span>
#include <vector>

#include "wordshard/job/job.h"
#include "wordshard/text/corpus.h"

namespace wordshard {

struct Holding {
  Interval positions;
  int rank = 0;
};

// What each rank holds of a corpus of this size.
[[nodiscard]] std::vector<Interval> SharesOf(std::uint64_t tokens, int ranks);

// Collective, with the same holdings, in the corpus's order, and the same wishes, by rank, on
// every rank. A rank drops what it does not want. Only ranks that have tokens for each other talk.
void MoveTokens(Job& job, std::span<const Holding> held, std::span<const Interval> wanted,
                TokenStore& tokens);

}  // namespace wordshard
