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

struct TokenStore::Chunk {
  std::size_t size = 0;
  SpillStore::Blob contents;  // Tokens or, if there is a source, excerpts of it.
  std::shared_ptr<const Source> source;
  std::uint64_t source_first = 0;

  void Read(std::size_t skipped, std::span<Token> tokens) const {
    if (!source) return contents.Read(skipped * sizeof(Token), std::as_writable_bytes(tokens));
    std::vector<Excerpt> buffer;
    const std::span<const Excerpt> excerpts = contents.View(buffer);
    for (auto next = std::ranges::upper_bound(excerpts, skipped, {}, &Excerpt::end);
         !tokens.empty(); ++next) {
      const std::size_t within = skipped - (next == excerpts.begin() ? 0 : std::prev(next)->end);
      const std::size_t count = std::min(tokens.size(), next->end - skipped);
      source->tokens.Read(source_first + next->start + within, tokens.first(count));
      for (Token& token : tokens.first(count)) token = source->new_ids[WordOf(token)];
      if (within == 0 && next->starts_line != 0) tokens[0] |= kLineStart;
      tokens = tokens.subspan(count);
      skipped += count;
    }
  }
};

void TokenStore::Put(SpillStore& store, std::uint64_t first, std::span<const Token> tokens) {
  Put(first, store.Put(std::as_bytes(tokens)));
}

void TokenStore::Put(std::uint64_t first, SpillStore::Blob tokens) {
  const std::size_t size = tokens.size() / sizeof(Token);
  if (size > 0) chunks_.emplace(first, std::make_shared<Chunk>(Chunk{size, std::move(tokens)}));
}

void TokenStore::PutExcerpts(std::uint64_t first, SpillStore::Blob excerpts,
                             std::shared_ptr<const Source> source, std::uint64_t source_first) {
  if (excerpts.size() == 0) return;
  Excerpt last;
  excerpts.Read(excerpts.size() - sizeof(last), std::as_writable_bytes(std::span(&last, 1)));
  chunks_.emplace(first, std::make_shared<Chunk>(Chunk{last.end, std::move(excerpts),
                                                       std::move(source), source_first}));
}

void TokenStore::Forget(Interval positions) {
  auto chunk = chunks_.lower_bound(positions.begin);
  while (chunk != chunks_.end() && chunk->first + chunk->second->size <= positions.end) {
    chunk = chunks_.erase(chunk);
  }
}

void TokenStore::Read(std::uint64_t first, std::span<Token> tokens) const {
  while (!tokens.empty()) {
    const auto& [start, chunk] = *std::prev(chunks_.upper_bound(first));
    const std::size_t count = std::min(tokens.size(), start + chunk->size - first);
    chunk->Read(first - start, tokens.first(count));
    tokens = tokens.subspan(count);
    first += count;
  }
}

}  // namespace wordshard
