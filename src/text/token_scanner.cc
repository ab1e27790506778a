#include "wordshard/text/token_scanner.h"

#include <algorithm>
#include <array>
#include <utility>

namespace wordshard {
namespace {

constexpr std::size_t kBlockBytes = 1 << 16;
constexpr std::size_t kChunkTokens = 1 << 16;
// Scripts without spaces give long pieces that never repeat, so the cache is bounded both ways.
constexpr std::size_t kLongestCachedPiece = 64;
constexpr std::size_t kMostCachedPieces = 1 << 20;
constexpr std::size_t kLongestPiece = 1 << 20;
constexpr std::uint32_t kListed = 1U << 31;  // No word id has this bit. Alone, it ends a list.

std::size_t CharacterStart(std::string_view text, std::size_t offset) {
  while (IsUtf8Continuation(text[offset])) --offset;
  return offset;
}

// Without branches. `offsets` has room for one more than the text's length.
std::size_t FindSpaces(std::string_view text, std::uint32_t* offsets) {
  static constexpr auto kIsSpace = [] {
    std::array<std::uint8_t, 256> table{};
    for (char c = 0; c <= ' '; ++c) table[c] = IsAsciiSpace(c) ? 1 : 0;
    return table;
  }();
  std::size_t count = 0;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < text.size(); ++i) {
    offsets[count] = static_cast<std::uint32_t>(i);
    count += kIsSpace[static_cast<unsigned char>(text[i])];
  }
  return count;
}

Token LineFlagOf(char space) { return space == '\n' || space == '\r' ? kLineStart : 0; }

}  // namespace

TokenScanner::TokenScanner(const TextRules& rules, SpillStore& store)
    : store_(store), tokenizer_(rules) {}

inline void TokenScanner::Emit(WordId word) {
  chunk_.push_back(word | std::exchange(line_flag_, 0));
}

inline void TokenScanner::EmitCached(std::uint32_t found) {
  if ((found & kListed) == 0) return Emit(found);
  for (std::uint32_t i = found & ~kListed; word_lists_[i] != kListed; ++i) Emit(word_lists_[i]);
}

void TokenScanner::Scan(std::string_view text) {
  for (std::size_t done = 0; done < text.size(); done += kBlockBytes) {
    ScanBlock(text.substr(done, kBlockBytes));
    if (chunk_.size() >= kChunkTokens) EndChunk();
    if (short_pieces_.size() + long_pieces_.size() >= kMostCachedPieces) DropCache();
  }
}

void TokenScanner::ScanBlock(std::string_view text) {
  // The spaces are found first, so that lookups can be prefetched.
  spaces_.resize(std::max(spaces_.size(), text.size() + 1));
  const std::span spaces(spaces_.data(), FindSpaces(text, spaces_.data()));
  const auto key_before = [&](std::size_t space) {
    return ShortPieceCache::KeyOf(&text[spaces[space - 1] + 1],
                                  spaces[space] - spaces[space - 1] - 1);
  };
  constexpr std::size_t kLookAhead = 16;
  std::size_t start = 0;
  for (std::size_t i = 0; i < spaces.size(); start = spaces[i++] + 1) {
    const std::string_view piece(&text[start], spaces[i] - start);
    // The first piece may have begun earlier, and a key of the last few would pass the end.
    if (i == 0 || i + kLookAhead + ShortPieceCache::kLongest >= spaces.size()) {
      TakePiece(unfinished_.append(piece));
      unfinished_.clear();
    } else {
      short_pieces_.Prefetch(key_before(i + kLookAhead));
      const bool is_short = piece.size() <= ShortPieceCache::kLongest;
      if (const std::uint32_t* found = is_short ? short_pieces_.Find(key_before(i)) : nullptr) {
        EmitCached(*found);
      } else {
        TakePiece(piece);
      }
    }
    line_flag_ |= LineFlagOf(text[spaces[i]]);
  }
  unfinished_ += text.substr(start);
  if (unfinished_.size() > kLongestPiece) ShortenUnfinishedPiece();
}

void TokenScanner::ScanReady(std::string_view tokens) {
  const std::function<void(std::string_view)> take = [&](std::string_view word) { TakeWord(word); };
  for (const char* next = tokens.data(); next < tokens.data() + tokens.size();) {
    const std::string_view token(next);
    next += token.size() + 1;
    if (token.empty()) {
      line_flag_ = kLineStart;
    } else {
      tokenizer_.KeepWhole(token, take);
    }
    if (chunk_.size() >= kChunkTokens) EndChunk();
  }
}

std::vector<TokenChunk> TokenScanner::Finish() {
  Scan(" ");
  EndChunk();
  return std::exchange(chunks_, {});
}

void TokenScanner::DropCache() {
  short_pieces_ = {};
  long_pieces_ = {};
  long_piece_words_.clear();
  word_lists_.clear();
}

void TokenScanner::ShortenUnfinishedPiece() {
  // The last character may be incomplete.
  const std::string_view whole(unfinished_.data(),
                               CharacterStart(unfinished_, unfinished_.size() - 1));
  const std::size_t boundary = tokenizer_.LastBoundary(whole);
  TakeUncached(whole.substr(0, boundary));
  // Enough stays of an overlong token for it to be dropped when it ends, even once composed.
  const std::size_t tail = CharacterStart(whole, whole.size() - 8 * kMaxWordBytes);
  unfinished_.erase(0, std::max(boundary, tail));
}

void TokenScanner::TakePiece(std::string_view piece) {
  if (piece.empty()) return;
  if (piece.size() > kLongestCachedPiece) return TakeUncached(piece);
  if (piece.size() > ShortPieceCache::kLongest) {
    const WordId id = long_pieces_.Intern(piece);
    if (id == long_piece_words_.size()) long_piece_words_.push_back(SplitNewPiece(piece));
    return EmitCached(long_piece_words_[id]);
  }
  std::array<char, ShortPieceCache::kLongest> padded{};
  piece.copy(padded.data(), piece.size());
  const ShortPieceCache::Key key = ShortPieceCache::KeyOf(padded.data(), piece.size());
  if (const std::uint32_t* found = short_pieces_.Find(key)) return EmitCached(*found);
  const std::uint32_t words = SplitNewPiece(piece);
  short_pieces_.Insert(key, words);
  EmitCached(words);
}

std::uint32_t TokenScanner::SplitNewPiece(std::string_view piece) {
  const std::size_t start = word_lists_.size();
  words_.Prefetch(piece);  // Most pieces are a word as they stand.
  tokenizer_.Split(piece, [&](std::string_view word) { word_lists_.push_back(Number(word)); });
  if (word_lists_.size() == start + 1) {
    const WordId word = word_lists_.back();
    word_lists_.pop_back();
    return word;
  }
  word_lists_.push_back(kListed);
  return static_cast<std::uint32_t>(start) | kListed;
}

void TokenScanner::TakeUncached(std::string_view piece) {
  tokenizer_.Split(piece, [&](std::string_view word) { TakeWord(word); });
}

void TokenScanner::TakeWord(std::string_view word) {
  if (word.size() > kMaxWordBytes) {
    ++overlong_tokens_;
  } else {
    Emit(Number(word));
  }
}

WordId TokenScanner::Number(std::string_view word) {
  const WordId id = words_.Intern(word);
  if (id == counts_.size()) counts_.push_back(0);
  return id;
}

void TokenScanner::EndChunk() {
  for (const Token token : chunk_) ++counts_[WordOf(token)];
  chunks_.push_back(
      {store_.Put(std::as_bytes(std::span(chunk_))), std::exchange(line_flag_, 0) != 0});
  chunk_.clear();
}

void Renumber(TokenChunk& chunk, std::span<const WordId> new_ids, SpillStore& store,
              std::vector<Token>& buffer) {
  buffer.resize(chunk.size());
  Token* kept = buffer.data();
  Token line_flag = 0;
  for (const Token token : chunk.tokens.View(buffer)) {
    // Without branches, since which words are rare cannot be foreseen.
    const WordId id = new_ids[WordOf(token)];
    line_flag |= token & kLineStart;
    *kept = id | line_flag;
    kept += id != kDropped ? 1 : 0;
    line_flag &= id;  // Only kDropped has the flag's bit.
  }
  chunk.tokens = {};  // First, so that the new chunk can take its memory.
  chunk.tokens = store.Put(std::as_bytes(std::span(buffer.data(), kept)));
  chunk.ends_line = chunk.ends_line || line_flag != 0;
}

}  // namespace wordshard
