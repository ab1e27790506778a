#include "wordshard/text/corpus.h"

#include <algorithm>

namespace wordshard {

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
