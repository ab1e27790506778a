// What the text rules share of ICU.
#pragma once

#include <unicode/uchar.h>
#include <unicode/uniset.h>

#include <cstdint>
#include <string_view>

#include "wordshard/base/error.h"

namespace wordshard::unicode {

inline void Check(UErrorCode status) {
  if (U_FAILURE(status)) throw Error("the Unicode library failed: {}.", u_errorName(status));
}

// Frozen, so threads may share it.
inline icu::UnicodeSet SetOf(const char* pattern) {
  UErrorCode status = U_ZERO_ERROR;
  icu::UnicodeSet set(icu::UnicodeString::fromUTF8(pattern), status);
  Check(status);
  set.freeze();
  return set;
}

inline bool HasAny(const icu::UnicodeSet& set, std::string_view text) {
  const auto size = static_cast<std::int32_t>(text.size());
  return set.spanUTF8(text.data(), size, USET_SPAN_NOT_CONTAINED) < size;
}

// The character at `offset`, which moves past it; 0 at the end.
inline UChar32 Next(std::string_view text, std::size_t& offset) {
  UChar32 character = 0;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  if (offset < text.size()) U8_NEXT_UNSAFE(bytes, offset, character);
  return character;
}

inline UChar32 At(std::string_view text, std::size_t offset) { return Next(text, offset); }

// The character that ends at `offset`. Negative if there is none, or it is not whole.
inline UChar32 Before(std::string_view text, std::size_t offset) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  auto end = static_cast<std::int32_t>(offset);
  UChar32 character = -1;
  if (end > 0) U8_PREV(bytes, 0, end, character);
  return character;
}

// A byte order mark counts, since joined files have them in the middle.
inline bool IsSpace(UChar32 character) { return u_isUWhiteSpace(character) || character == 0xFEFF; }

// Of a script that puts no spaces between its words.
inline bool IsUnspaced(UChar32 character) {
  if (character < 0xE00) return false;
  static const icu::UnicodeSet scripts =
      SetOf(R"([[:Line_Break=SA:][:Han:][:Hiragana:][:Katakana:]\u30FC\U00020000-\U0003FFFF])");
  return scripts.contains(character);
}

}  // namespace wordshard::unicode
