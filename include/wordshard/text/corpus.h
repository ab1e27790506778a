// A corpus as word ids, read once and spread evenly over the ranks.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "wordshard/base/parallel.h"
#include "wordshard/store/spill_store.h"
#include "wordshard/text/vocabulary.h"

namespace wordshard {

// A word id, whose top bit says that a line or a file began since the token before.
using Token = std::uint32_t;
inline constexpr Token kLineStart = Token{1} << 31;
[[nodiscard]] constexpr WordId WordOf(Token token) { return token & ~kLineStart; }
[[nodiscard]] constexpr bool StartsLine(Token token) { return (token & kLineStart) != 0; }

// Text is trained in runs of this many tokens, and no rank's share cuts one.
inline constexpr std::uint64_t kRunTokens = 1024;
[[nodiscard]] Interval ShareOfCorpus(std::uint64_t tokens, int rank, int ranks);

// Tokens by their position in the whole corpus. Copies share their memory.
class TokenStore {
 public:
  // A line, or part of one, in another store.
  struct Excerpt {
    std::uint32_t start : 31 = 0;  // There, from the position that PutExcerpts is given.
    std::uint32_t starts_line : 1 = 0;
    std::uint32_t end = 0;  // Here, from the first excerpt's start.
  };
  struct Source;

  void Put(SpillStore& store, std::uint64_t first, std::span<const Token> tokens);
  void Put(std::uint64_t first, SpillStore::Blob tokens);
  // The positions from `first` on are to read as those excerpts of `source`, one after another.
  void PutExcerpts(std::uint64_t first, SpillStore::Blob excerpts,
                   std::shared_ptr<const Source> source, std::uint64_t source_first);
  // Drops whatever was put wholly within these positions.
  void Forget(Interval positions);

  // Safe from several threads. All of the range must have been put.
  void Read(std::uint64_t first, std::span<Token> tokens) const;

 private:
  struct Chunk;
  std::map<std::uint64_t, std::shared_ptr<const Chunk>> chunks_;
};

struct TokenStore::Source {
  TokenStore tokens;
  std::vector<WordId> new_ids;  // What each of its words reads as.
};

// Words outside the vocabulary are gone, so windows reach across them.
struct Corpus {
  Vocabulary vocabulary;
  std::vector<std::uint64_t> occurrences;  // In this text: without a starting model's counts.
  std::uint64_t size = 0;                  // In tokens, on all ranks.
  std::uint64_t checksum = 0;              // Of the words and lines; the same at any rank count.
  std::size_t shards = 0;                  // How many parts it was read in.
  std::uint64_t tokens_in_one_stream = 0;  // The most from one compressed file or pipe.
  Interval share;                          // The positions that this rank holds.
  TokenStore tokens;
  std::uint64_t min_count = 1;                // What a word needed, unless a starting model has it.
  std::optional<std::int64_t> resample_seed;  // If this is a bootstrap sample.

  // Whether any token of this rank's share has another before it on its line.
  [[nodiscard]] bool HasAPair() const;
};

}  // namespace wordshard
