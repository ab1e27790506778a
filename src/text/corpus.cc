#include "wordshard/text/corpus.h"

#include <algorithm>

namespace wordshard {

Interval ShareOfCorpus(std::uint64_t tokens, int rank, int ranks) {
  const Interval runs = EvenShare(DivideRoundingUp(tokens, kRunTokens), rank, ranks);
  return {std::min(runs.begin * kRunTokens, tokens), std::min(runs.end * kRunTokens, tokens)};
}

bool Corpus::HasAPair() const {
  std::vector<Token> run;
  for (std::uint64_t first = std::max<std::uint64_t>(share.begin, 1); first < share.end;
       first += kRunTokens) {
    run.resize(std::min(kRunTokens, share.end - first));
    tokens.Read(first, run);
    if (!std::ranges::all_of(run, StartsLine)) return true;
  }
  return false;
}

void TokenStore::Put(SpillStore& store, std::uint64_t first, std::span<const Token> tokens) {
  if (!tokens.empty()) chunks_.emplace(first, store.Put(std::as_bytes(tokens)));
}

void TokenStore::Read(std::uint64_t first, std::span<Token> tokens) const {
  while (!tokens.empty()) {
    const auto& [start, chunk] = *std::prev(chunks_.upper_bound(first));
    const std::size_t skipped = first - start;
    const std::size_t count = std::min(tokens.size(), chunk.size() / sizeof(Token) - skipped);
    chunk.Read(skipped * sizeof(Token), std::as_writable_bytes(tokens.first(count)));
    tokens = tokens.subspan(count);
    first += count;
  }
}

}  // namespace wordshard
