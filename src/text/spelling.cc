#include "wordshard/text/spelling.h"

#include <unicode/casemap.h>
#include <unicode/normalizer2.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "text/unicode.h"
#include "wordshard/base/strings.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

using unicode::Check;
using unicode::SetOf;

// Calls an ICU function that writes UTF-8.
template <class Write>
std::string Written(const Write& write) {
  std::string text;
  icu::StringByteSink sink(&text);
  UErrorCode status = U_ZERO_ERROR;
  write(sink, status);
  Check(status);
  return text;
}

std::string Compose(std::string_view text) {
  return Written([&](icu::ByteSink& sink, UErrorCode& status) {
    const icu::Normalizer2* nfc = icu::Normalizer2::getNFCInstance(status);
    Check(status);
    nfc->normalizeUTF8(0, text, sink, nullptr, status);
  });
}

// Ligatures, full and half widths, radicals and fancy alphabets. All of NFKC would also make "x²"
// "x2", and respell Thai and Korean.
std::string WithPlainForms(std::string_view text) {
  static const icu::UnicodeSet forms =
      SetOf(R"([\u00B5\u0132\u0133\u017F\u01C4-\u01CC\u01F1-\u01F3\u2160-\u217F\u2F00-\u2FD5)"
            R"(\uFB00-\uFC5D\uFC64-\uFDC7\uFE80-\uFEFC\uFF01-\uFF9F\U0001D400-\U0001D7FF])");
  if (!unicode::HasAny(forms, text)) return std::string(text);
  return Written([&](icu::ByteSink& sink, UErrorCode& status) {
    const icu::Normalizer2* nfkc = icu::Normalizer2::getNFKCInstance(status);
    Check(status);
    icu::FilteredNormalizer2(*nfkc, forms).normalizeUTF8(0, text, sink, nullptr, status);
  });
}

bool IsInvisible(UChar32 before, UChar32 character) {
  // The soft hyphen, marks of direction, variation selectors and Arabic's stretching stroke.
  static const icu::UnicodeSet always =
      SetOf(R"([\u00AD\u034F\u061C\u0640\u200E\u200F\u202A-\u202E\u2060-\u206F\uFE00-\uFE0F)"
            R"(\U000E0100-\U000E01EF])");
  constexpr UChar32 kFirstShapedScript = 0x590;  // From Hebrew on, a joiner may change shapes.
  if (character == 0x200B) return !unicode::IsUnspaced(before);  // There it separates words.
  if (character == 0x200C || character == 0x200D) return before < kFirstShapedScript;
  return always.contains(character);
}

UChar32 StandardFor(UChar32 before, UChar32 character, UChar32 after, std::string_view language) {
  const auto is_in = [&](std::u32string_view set) { return set.find(character) != set.npos; };
  if (is_in(U"\u2018\u2019\u05F3")) return '\'';
  if (is_in(U"\u2010\u2011\u2012\u2212")) return '-';
  if (character == 0x5F4) return '"';
  // At a word's edge these may be letters, as in Hawaiian.
  if (is_in(U"`\u00B4\u02BB\u02BC\u2032") && u_isalpha(before) && u_isalpha(after)) return '\'';
  // Pairs of the letter that older keyboards gave, and the language's own.
  const std::u32string_view pairs = language == "ro"   ? U"şșţțŞȘŢȚ"
                                    : language == "fa" ? U"\u064A\u06CC\u0643\u06A9"
                                                       : U"";
  const std::size_t found = pairs.find(character);
  return found != pairs.npos ? static_cast<UChar32>(pairs[found | 1]) : character;
}

std::string WithoutLookAlikes(std::string_view typed, std::string_view language) {
  const std::string text = Compose(WithPlainForms(typed));
  icu::UnicodeString plain;
  UChar32 before = 0;
  for (std::size_t next = 0; next < text.size();) {
    const UChar32 character = unicode::Next(text, next);
    if (IsInvisible(before, character)) continue;
    plain.append(before = StandardFor(before, character, unicode::At(text, next), language));
  }
  std::string result;
  return plain.toUTF8String(result);
}

std::string Lowercase(std::string text, const std::string& language) {
  boost::replace_all(text, "İ", "i");  // Or it would keep a second dot, but in Turkish.
  return Written([&](icu::ByteSink& sink, UErrorCode& status) {
    icu::CaseMap::utf8ToLower(language.c_str(), 0, text, sink, nullptr, status);
  });
}

}  // namespace

std::string Normalize(std::string_view text, bool fold_case) {
  if (IsAscii(text)) return fold_case ? AsciiLower(text) : std::string(text);
  if (!fold_case) return Compose(text);
  // Folding decomposes a few letters.
  return Compose(Written([&](icu::ByteSink& sink, UErrorCode& status) {
    icu::CaseMap::utf8Fold(U_FOLD_CASE_DEFAULT, Compose(text), sink, nullptr, status);
  }));
}

std::string Spell(std::string_view text, const TextRules& rules) {
  const auto needs_no_icu = [&](char c) {
    return (c & 0x80) == 0 && c != '`' && (c != 'I' || rules.language.empty());
  };
  if (rules.edition == 1 || std::ranges::all_of(text, needs_no_icu)) {
    return Normalize(text, rules.lowercase);
  }
  const bool words = rules.tokenize == TextRules::Tokenize::kWords;
  std::string spelt = words ? Compose(WithoutLookAlikes(text, rules.language)) : Compose(text);
  return rules.lowercase ? Compose(Lowercase(std::move(spelt), rules.language)) : spelt;
}

}  // namespace wordshard
