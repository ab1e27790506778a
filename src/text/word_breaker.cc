#include "text/word_breaker.h"

#include <algorithm>
#include <array>
#include <sstream>
#include <utility>

#include "text/unicode.h"
#include "wordshard/base/strings.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

using unicode::At;
using unicode::Before;
using unicode::HasAny;
using unicode::IsUnspaced;
using unicode::SetOf;

// The words that lose a vowel before an apostrophe.
std::string_view ElisionsOf(std::string_view language) {
  if (language == "fr") return " c d j l m n s t qu jusqu lorsqu puisqu quoiqu ";
  if (language == "ca") return " d l m n s t ";
  if (language != "it") return "";
  return " c d l m n s t v un gl all dall dell nell sull coll agl dagl degl negl sugl quell quest "
         "anch bell com cos dov nessun sant senz tutt ";
}

// By blocks, which also hold the emoji that an older ICU does not know.
bool HasEmoji(std::string_view text) {
  static const icu::UnicodeSet emoji =
      SetOf(R"([[[:Emoji:]\u20E3\U0001F300-\U0001F64F\U0001F680-\U0001F6FF\U0001F90C-\U0001F9FF)"
            R"(\U0001FA70-\U0001FAFF]-[\u0000-\u00FF\u2122]])");
  return HasAny(emoji, text);
}

bool HasLetter(std::string_view text) {
  static const icu::UnicodeSet letters = SetOf("[:Letter:]");
  return HasAny(letters, text);
}

// Hides what ICU's versions treat differently behind stand-ins of the same length. Joins brings
// back @ and :. What is newer than Unicode 15, our oldest, is a letter, but in blocks of symbols.
// So is a subscript digit, or "CO₂" would be "CO".
void Mask(std::string& text) {
  static const icu::UnicodeSet separators = SetOf(
      R"([\@\:\u00B8\u0600-\u0605\u06DD\u0890\u0891\u08E2\uFE10\uFE13\uFE14\uFE55\U000110BD\U000110CD)"
      R"(\U0001CCF0-\U0001CCF9])");
  static const icu::UnicodeSet letters = SetOf(
      R"([[\u070F\u2080-\u2089][[:^Age=15.0:]&[\u0080-\u1FFF\uA000-\U0001CBFF\U0001D000-\U0001EFFF)"
      R"(\U00020000-\U0003FFFF]]])");
  constexpr std::array<std::string_view, 4> kSignOfLength = {"/", "\u00A7", "\u2020", "\U0001D100"};
  constexpr std::array<std::string_view, 3> kLetterOfLength = {"\u00E9", "\u1E01", "\U00010428"};
  for (std::size_t next = 0; next < text.size();) {
    const std::size_t begin = next;
    const UChar32 character = unicode::Next(text, next);
    const std::size_t size = next - begin;
    if (separators.contains(character)) text.replace(begin, size, kSignOfLength[size - 1]);
    if (!letters.contains(character)) continue;
    text.replace(begin, size, character >= 0x20000 ? "\U00020000" : kLetterOfLength[size - 2]);
  }
}

// The words of a piece such as "(word)," are known without ICU.
std::string_view PlainWordIn(std::string_view text) {
  constexpr std::string_view kMarks = "\"'(),.;:!?[]";
  text.remove_prefix(std::min(text.find_first_not_of(kMarks), text.size()));
  text = text.substr(0, text.find_last_not_of(kMarks) + 1);
  return std::ranges::all_of(text, IsAsciiLetter) ? text : "";
}

}  // namespace

WordBreaker::WordBreaker(const TextRules& rules)
    : tailored_(rules.edition > 1),
      joins_at_colons_(rules.language == "fi" || rules.language == "sv"),
      elisions_(ElisionsOf(rules.language)) {
  UErrorCode status = U_ZERO_ERROR;
  boundaries_.reset(icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
  unicode::Check(status);
  std::istringstream kept(rules.kept);
  for (std::string word; std::getline(kept, word);) {
    word = Spell(word, rules);
    if (word.size() > kMaxWordBytes) continue;
    kept_.Intern(word);
    for (std::size_t end = 0; unicode::Next(word, end) != 0;) {
      kept_starts_.Intern(std::string_view(word).substr(0, end));
    }
  }
}

icu::BreakIterator& WordBreaker::BoundariesIn(std::string_view text) {
  masked_ = text;
  if (tailored_) Mask(masked_);
  UErrorCode status = U_ZERO_ERROR;
  UText utf8 = UTEXT_INITIALIZER;
  boundaries_->setText(utext_openUTF8(&utf8, masked_.data(), std::ssize(masked_), &status), status);
  utext_close(&utf8);  // The iterator has its own shallow copy.
  unicode::Check(status);
  return *boundaries_;
}

bool WordBreaker::Joins(std::string_view text, Span left, Span right) const {
  if (!left.spaced || !right.spaced || left.end + 1 != right.begin) return false;
  const char between = text[left.end];
  if (between == '@') return true;
  if (text[left.end - 1] == '_' || text[right.begin] == '_') return false;
  if (between == '-') return left.has_letter || right.has_letter;  // But not "1914-1918".
  return (between == '&' || (between == ':' && joins_at_colons_)) && left.has_letter &&
         right.has_letter;
}

void WordBreaker::FindSpans(std::string_view text) {
  spans_.clear();
  icu::BreakIterator& boundaries = BoundariesIn(text);
  for (int32_t from = 0, to = boundaries.next(); to != icu::BreakIterator::DONE;
       from = to, to = boundaries.next()) {
    const std::string_view part = std::string_view(masked_).substr(from, to - from);
    const bool is_word = boundaries.getRuleStatus() >= UBRK_WORD_NONE_LIMIT;
    if (!is_word && !(tailored_ && HasEmoji(part))) continue;
    if (tailored_ && part.find_first_not_of('_') == part.npos) continue;
    const Span span = {static_cast<std::size_t>(from), static_cast<std::size_t>(to),
                       tailored_ && is_word && !IsUnspaced(At(part, 0)), HasLetter(part)};
    if (spans_.empty() || !Joins(text, spans_.back(), span)) {
      spans_.push_back(span);
      continue;
    }
    spans_.back().end = span.end;
    spans_.back().has_letter |= span.has_letter;
  }
}

void WordBreaker::AddWords(std::string_view text) {
  FindSpans(text);
  std::size_t taken = 0;
  for (std::size_t i = 0; i < spans_.size(); ++i) {
    auto [begin, end, spaced, has_letter] = spans_[i];
    const bool takes_signs = spaced && has_letter;
    const bool word_follows = i + 1 < spans_.size() && spans_[i + 1].begin == end + 1;
    const std::string_view rest = text.substr(end);
    if (takes_signs && begin > taken && (text[begin - 1] == '#' || text[begin - 1] == '@')) {
      --begin;
    } else if (takes_signs && rest.starts_with("++")) {
      end += 2;
    } else if (takes_signs && (rest.starts_with('+') || rest.starts_with('#')) && !word_follows) {
      ++end;
    }
    // Plain text marks emphasis with underscores. A name after @ may end in one.
    while (tailored_ && begin < end && text[begin] == '_') ++begin;
    while (tailored_ && begin < end && text[end - 1] == '_' && text[begin] != '@') --end;
    if (begin < end) AddWithoutElisions(text.substr(begin, end - begin));
    taken = end;
  }
}

void WordBreaker::AddWithoutElisions(std::string_view word) {
  for (std::size_t mark = 0; !elisions_.empty() && (mark = word.find('\'')) < word.size() - 1;) {
    if (!IsAmong(AsciiLower(word.substr(0, mark)), elisions_)) break;
    words_.push_back(word.substr(0, mark));
    word.remove_prefix(mark + 1);
  }
  words_.push_back(word);
}

// From the left, the longest kept word that cuts no word of a spaced script.
void WordBreaker::AddAroundKeptWords(std::string_view text) {
  AddWords(text);
  std::vector<bool> within_word(text.size() + 1);
  for (const std::string_view word : std::exchange(words_, {})) {
    for (std::size_t i = 0; unicode::Next(word, i) != 0 && i < word.size();) {
      within_word[word.data() - text.data() + i] =
          u_hasBinaryProperty(At(word, i), UCHAR_GRAPHEME_EXTEND) ||
          (!IsUnspaced(Before(word, i)) && !IsUnspaced(At(word, i)));
    }
  }
  std::size_t done = 0;
  for (std::size_t begin = 0; begin < text.size();) {
    std::string_view longest;
    for (std::size_t end = begin; !within_word[begin] && unicode::Next(text, end) != 0;) {
      const std::string_view start = text.substr(begin, end - begin);
      if (!kept_starts_.Find(start)) break;
      if (!within_word[end] && kept_.Find(start)) longest = start;
    }
    if (longest.empty()) {
      unicode::Next(text, begin);
      continue;
    }
    AddWords(text.substr(done, begin - done));
    words_.push_back(longest);
    done = begin += longest.size();
  }
  AddWords(text.substr(done));
}

const std::vector<std::string_view>& WordBreaker::Words(std::string_view text) {
  words_.clear();
  const std::string_view plain = PlainWordIn(text);
  if (!plain.empty() && (plain.size() == text.size() || kept_.size() == 0)) {
    words_.push_back(plain);
  } else if (kept_.size() > 0) {
    AddAroundKeptWords(text);
  } else {
    AddWords(text);
  }
  return words_;
}

std::size_t WordBreaker::LastBoundary(std::string_view text) {
  icu::BreakIterator& boundaries = BoundariesIn(text);
  const int32_t last = boundaries.preceding(static_cast<int32_t>(text.size()));
  // Best after a mark that no tailoring joins, and not the last, which what follows may join.
  static const icu::UnicodeSet safe = SetOf(R"([,;!?/|\u3001\u3002\uFF01\uFF0C\uFF1B\uFF1F])");
  for (int32_t at = last; tailored_ && at > 0 && text.size() - at < kMaxWordBytes;
       at = boundaries.previous()) {
    if (safe.contains(Before(text, at))) return at;
  }
  return last;
}

}  // namespace wordshard
