#include "wordshard/text/tokenizer.h"

#include <unicode/brkiter.h>
#include <unicode/casemap.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/ustring.h>

#include <algorithm>

#include "wordshard/base/error.h"
#include "wordshard/base/strings.h"

namespace wordshard {
namespace {

void Check(UErrorCode status) {
  if (U_FAILURE(status)) throw Error("the Unicode library failed: {}.", u_errorName(status));
}

bool IsAscii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
}

std::string Compose(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* nfc = icu::Normalizer2::getNFCInstance(status);
  Check(status);
  std::string composed;
  icu::StringByteSink sink(&composed);
  nfc->normalizeUTF8(0, text, sink, nullptr, status);
  Check(status);
  return composed;
}

// Calls take(begin, end) for each stretch between Unicode white space, the last even if it is
// empty. A byte order mark counts as white space, since joined files have them in the middle.
template <class Take>
void SplitAtWhiteSpace(std::string_view text, const Take& take) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::size_t begin = 0;
  for (std::size_t next = 0; next < text.size();) {
    const std::size_t here = next;
    UChar32 character = 0;
    U8_NEXT_UNSAFE(bytes, next, character);
    if (!u_isUWhiteSpace(character) && character != 0xFEFF) continue;
    take(begin, here);
    begin = next;
  }
  take(begin, text.size());
}

}  // namespace

bool IsValidUtf8(std::string_view text) {
  if (IsAscii(text)) return true;
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, text.data(), static_cast<int32_t>(text.size()), &status);
  return status != U_INVALID_CHAR_FOUND;
}

std::string Normalize(std::string_view text, bool fold_case) {
  if (IsAscii(text)) return fold_case ? AsciiLower(text) : std::string(text);
  if (!fold_case) return Compose(text);
  UErrorCode status = U_ZERO_ERROR;
  std::string folded;
  icu::StringByteSink sink(&folded);
  icu::CaseMap::utf8Fold(U_FOLD_CASE_DEFAULT, Compose(text), sink, nullptr, status);
  Check(status);
  return Compose(folded);  // Folding decomposes a few letters.
}

struct Tokenizer::WordBreaker {
  WordBreaker() {
    UErrorCode status = U_ZERO_ERROR;
    boundaries.reset(icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
    Check(status);
  }

  icu::BreakIterator& Over(std::string_view utf8) {
    UErrorCode status = U_ZERO_ERROR;
    UText text = UTEXT_INITIALIZER;
    boundaries->setText(utext_openUTF8(&text, utf8.data(), std::ssize(utf8), &status), status);
    utext_close(&text);  // The iterator has its own shallow copy.
    Check(status);
    return *boundaries;
  }

  std::unique_ptr<icu::BreakIterator> boundaries;
};

Tokenizer::Tokenizer(TextRules rules) : rules_(std::move(rules)) {
  if (rules_.tokenize == TextRules::Tokenize::kWords) breaker_ = std::make_unique<WordBreaker>();
}

Tokenizer::Tokenizer(Tokenizer&&) noexcept = default;
Tokenizer::~Tokenizer() = default;

void Tokenizer::Split(std::string_view text,
                      const std::function<void(std::string_view)>& take_word) {
  SplitAtWhiteSpace(text, [&](std::size_t begin, std::size_t end) {
    if (begin == end) return;
    const std::string token = Normalize(text.substr(begin, end - begin), rules_.lowercase);
    if (!breaker_ || std::ranges::all_of(token, IsAsciiLetter)) return take_word(token);
    icu::BreakIterator& boundaries = breaker_->Over(token);
    for (int32_t from = 0, to = boundaries.next(); to != icu::BreakIterator::DONE;
         from = to, to = boundaries.next()) {
      if (boundaries.getRuleStatus() < UBRK_WORD_NONE_LIMIT) continue;
      take_word(std::string_view(token).substr(from, to - from));
    }
  });
}

std::size_t Tokenizer::LastBoundary(std::string_view text) {
  if (breaker_) return breaker_->Over(text).preceding(static_cast<int32_t>(text.size()));
  std::size_t last = 0;
  SplitAtWhiteSpace(text, [&](std::size_t begin, std::size_t /*end*/) { last = begin; });
  return last;
}

}  // namespace wordshard
