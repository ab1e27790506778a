// Turns text into tokens, numbering words as it meets them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "wordshard/store/spill_store.h"
#include "wordshard/text/corpus.h"
#include "wordshard/text/piece_cache.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {

struct TokenChunk {
  SpillStore::Blob tokens;
  bool ends_line = false;  // So the next token, in whichever chunk, starts one.

  [[nodiscard]] std::size_t size() const { return tokens.size() / sizeof(Token); }
};

// Use one for each thread.
class TokenScanner {
 public:
  TokenScanner(const TextRules& rules, SpillStore& store);

  // Takes valid UTF-8, cut anywhere.
  void Scan(std::string_view text);
  // Takes whole tokens, as a TextBatch::Passage holds them.
  void ScanReady(std::string_view tokens);
  // Ends the text so far, as white space would, and gives its tokens. The ids are those of words().
  [[nodiscard]] std::vector<TokenChunk> Finish();
  // Frees what only scanning needs.
  void DropCache();

  [[nodiscard]] const WordTable& words() const { return words_; }
  [[nodiscard]] const std::vector<std::uint64_t>& counts() const { return counts_; }
  [[nodiscard]] std::uint64_t overlong_tokens() const { return overlong_tokens_; }

 private:
  // A piece is text between ASCII white space. It may hold any number of words.
  void ScanBlock(std::string_view text);
  void TakePiece(std::string_view piece);
  std::uint32_t SplitNewPiece(std::string_view piece);
  void TakeUncached(std::string_view piece);
  void TakeWord(std::string_view word);
  void ShortenUnfinishedPiece();
  WordId Number(std::string_view word);
  void EmitCached(std::uint32_t found);
  void Emit(WordId word);
  void EndChunk();

  SpillStore& store_;
  Tokenizer tokenizer_;
  WordTable words_;
  std::vector<std::uint64_t> counts_;
  std::uint64_t overlong_tokens_ = 0;

  // Unicode work is done once for each distinct piece. What is kept for it is its one word, which
  // saves a visit to memory, or else where its list starts.
  ShortPieceCache short_pieces_;
  WordTable long_pieces_;
  std::vector<std::uint32_t> long_piece_words_;
  std::vector<WordId> word_lists_;

  std::vector<std::uint32_t> spaces_;
  std::string unfinished_;  // The piece that the text so far ends in.
  Token line_flag_ = 0;
  std::vector<Token> chunk_;
  std::vector<TokenChunk> chunks_;
};

// Replaces each id by its entry in `new_ids`, dropping those whose entry is kDropped.
inline constexpr WordId kDropped = ~WordId{0};
void Renumber(TokenChunk& chunk, std::span<const WordId> new_ids, SpillStore& store,
              std::vector<Token>& buffer);

}  // namespace wordshard
