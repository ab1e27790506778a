#include "wordshard/text/shard_reader.h"

#include <algorithm>
#include <utility>

#include "wordshard/text/paragraphs.h"

namespace wordshard {
namespace {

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

}  // namespace

ShardReader::ShardReader(const TextOptions& options, SpillStore& store)
    : store_(store),
      decoder_(options.decoding, kCorpusDecodingRemedy),
      tokenizer_(options.rules),
      paragraphs_(options.rules.paragraphs) {}

ShardTokens ShardReader::Read(const Shard& shard) {
  ByteSource source =
      shard.whole_file ? ByteSource(shard.path) : ByteSource(shard.path, {shard.begin, shard.end});
  line_flag_ = 0;
  while (source.NextMember()) {
    if (shard.begin == 0) line_flag_ = kLineStart;
    ParagraphJoiner joiner;
    decoder_.Decode(source.member(),
                    [&](std::string_view text) { Scan(paragraphs_ ? joiner.Join(text) : text); });
    Scan(" ");
  }
  EndChunk();
  result_.ends_line = line_flag_ != 0;
  return std::exchange(result_, {});
}

void ShardReader::Scan(std::string_view text) {
  // The spaces are found first, without branches, so that lookups can be prefetched.
  spaces_.resize(text.size() + 1);
  std::size_t count = 0;
  for (std::uint32_t i = 0; i < text.size(); ++i) {
    spaces_[count] = i;
    count += IsAsciiSpace(text[i]) ? 1 : 0;
  }
  const auto piece_before = [&](std::size_t space) {
    const std::size_t start = space == 0 ? 0 : spaces_[space - 1] + 1;
    return std::string_view(&text[start], spaces_[space] - start);
  };
  constexpr std::size_t kLookAhead = 16;
  for (std::size_t i = 0; i < count; ++i) {
    if (i + kLookAhead < count) pieces_.Prefetch(piece_before(i + kLookAhead));
    const std::string_view piece = piece_before(i);
    if (!unfinished_.empty()) {
      TakePiece(unfinished_.append(piece));
      unfinished_.clear();
    } else if (!piece.empty()) {
      TakePiece(piece);
    }
    if (text[spaces_[i]] == '\n' || text[spaces_[i]] == '\r') line_flag_ = kLineStart;
  }
  unfinished_ += text.substr(count == 0 ? 0 : spaces_[count - 1] + 1);
  if (unfinished_.size() > kLongestPiece) ShortenUnfinishedPiece();
}

void ShardReader::ShortenUnfinishedPiece() {
  // The last character may be incomplete.
  const std::string_view whole(unfinished_.data(),
                               CharacterStart(unfinished_, unfinished_.size() - 1));
  const std::size_t boundary = tokenizer_.LastBoundary(whole);
  TakeUncached(whole.substr(0, boundary));
  // Enough stays of an overlong token for it to be dropped when it ends, even once composed.
  const std::size_t tail = CharacterStart(whole, whole.size() - 8 * kMaxWordBytes);
  unfinished_.erase(0, std::max(boundary, tail));
}

void ShardReader::TakePiece(std::string_view piece) {
  if (piece.size() > kLongestCachedPiece) return TakeUncached(piece);
  if (pieces_.size() == kMostCachedPieces) {
    pieces_ = {};
    piece_words_.clear();
    word_lists_.clear();
  }
  const WordId id = pieces_.Intern(piece);
  if (id == piece_words_.size()) piece_words_.push_back(SplitNewPiece(piece));
  const std::uint32_t found = piece_words_[id];
  if ((found & kListed) == 0) return Emit(found);
  for (std::uint32_t i = found & ~kListed; word_lists_[i] != kListed; ++i) Emit(word_lists_[i]);
}

std::uint32_t ShardReader::SplitNewPiece(std::string_view piece) {
  const std::size_t start = word_lists_.size();
  tokenizer_.Split(piece, [&](std::string_view word) { word_lists_.push_back(Number(word)); });
  if (word_lists_.size() == start + 1) {
    const WordId word = word_lists_.back();
    word_lists_.pop_back();
    return word;
  }
  word_lists_.push_back(kListed);
  return static_cast<std::uint32_t>(start) | kListed;
}

void ShardReader::TakeUncached(std::string_view piece) {
  tokenizer_.Split(piece, [&](std::string_view word) {
    if (word.size() > kMaxWordBytes) {
      ++overlong_tokens_;
    } else {
      Emit(Number(word));
    }
  });
}

WordId ShardReader::Number(std::string_view word) {
  const WordId id = words_.Intern(word);
  if (id == counts_.size()) counts_.push_back(0);
  return id;
}

void ShardReader::Emit(WordId word) {
  chunk_.push_back(word | std::exchange(line_flag_, 0));
  if (chunk_.size() == kChunkTokens) EndChunk();
}

void ShardReader::EndChunk() {
  if (chunk_.empty()) return;
  for (const Token token : chunk_) ++counts_[WordOf(token)];
  result_.size += chunk_.size();
  result_.chunks.push_back(store_.Put(std::as_bytes(std::span(chunk_))));
  chunk_.clear();
}

void Renumber(ShardTokens& tokens, std::span<const WordId> new_ids, SpillStore& store) {
  std::vector<Token> buffer;
  std::vector<Token> kept;
  Token line_flag = 0;
  tokens.size = 0;
  for (SpillStore::Blob& chunk : tokens.chunks) {
    kept.clear();
    for (const Token token : chunk.View(buffer)) {
      line_flag |= token & kLineStart;
      const WordId id = new_ids[WordOf(token)];
      if (id != kDropped) kept.push_back(id | std::exchange(line_flag, 0));
    }
    chunk = {};  // First, so that the new chunk can take its memory.
    chunk = store.Put(std::as_bytes(std::span(kept)));
    tokens.size += kept.size();
  }
  tokens.ends_line = tokens.ends_line || line_flag != 0;
}

}  // namespace wordshard
