// Reads shards of text into tokens, numbering words as it meets them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "wordshard/store/spill_store.h"
#include "wordshard/text/corpus.h"
#include "wordshard/text/decoder.h"
#include "wordshard/text/shards.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {

struct ShardTokens {
  std::vector<SpillStore::Blob> chunks;
  std::uint64_t size = 0;
  bool ends_line = false;  // So the next token, in whichever shard, starts one.
};

// Use one for each thread.
class ShardReader {
 public:
  ShardReader(const TextOptions& options, SpillStore& store);

  // The ids are those of words().
  [[nodiscard]] ShardTokens Read(const Shard& shard);

  [[nodiscard]] const WordTable& words() const { return words_; }
  [[nodiscard]] const std::vector<std::uint64_t>& counts() const { return counts_; }
  [[nodiscard]] std::uint64_t overlong_tokens() const { return overlong_tokens_; }
  [[nodiscard]] std::uint64_t replaced_bytes() const { return decoder_.replaced(); }

 private:
  // A piece is text between ASCII white space. It may hold any number of words.
  void Scan(std::string_view text);
  void TakePiece(std::string_view piece);
  std::uint32_t SplitNewPiece(std::string_view piece);
  void TakeUncached(std::string_view piece);
  void ShortenUnfinishedPiece();
  WordId Number(std::string_view word);
  void Emit(WordId word);
  void EndChunk();

  SpillStore& store_;
  Decoder decoder_;
  Tokenizer tokenizer_;
  bool paragraphs_;
  WordTable words_;
  std::vector<std::uint64_t> counts_;
  std::uint64_t overlong_tokens_ = 0;

  // Unicode work is done once for each distinct piece, whose words are then kept here.
  WordTable pieces_;
  // A piece's one word, which saves a visit to memory; or else where its list starts.
  std::vector<std::uint32_t> piece_words_;
  std::vector<WordId> word_lists_;

  std::vector<std::uint32_t> spaces_;
  std::string unfinished_;  // The piece that the text so far ends in.
  Token line_flag_ = 0;
  std::vector<Token> chunk_;
  ShardTokens result_;
};

// Replaces each id by its entry in `new_ids`, dropping those whose entry is kDropped.
inline constexpr WordId kDropped = ~WordId{0};
void Renumber(ShardTokens& tokens, std::span<const WordId> new_ids, SpillStore& store);

}  // namespace wordshard
