#include "wordshard/text/tokenizer.h"

#include <unicode/ustring.h>

#include <algorithm>
#include <sstream>

#include "text/unicode.h"
#include "text/word_breaker.h"

namespace wordshard {
namespace {

// Calls take(begin, end) for each stretch between Unicode white space, the last even if it is
// empty.
template <class Take>
void SplitAtWhiteSpace(std::string_view text, const Take& take) {
  std::size_t begin = 0;
  for (std::size_t next = 0; next < text.size();) {
    const std::size_t here = next;
    if (!unicode::IsSpace(unicode::Next(text, next))) continue;
    take(begin, here);
    begin = next;
  }
  take(begin, text.size());
}

}  // namespace

bool IsAmong(std::string_view word, std::string_view list) {
  return !word.empty() && word.find(' ') == word.npos &&
         list.find(' ' + std::string(word) + ' ') != list.npos;
}

bool IsAscii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
}

bool IsValidUtf8(std::string_view text) {
  if (IsAscii(text)) return true;
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, text.data(), static_cast<int32_t>(text.size()), &status);
  return status != U_INVALID_CHAR_FOUND;
}

std::string_view WithoutEdgePunctuation(std::string_view word) {
  static const icu::UnicodeSet marks = unicode::SetOf("[[:Punctuation:]-[#@_]]");
  const auto size = [&] { return static_cast<int32_t>(word.size()); };
  word.remove_prefix(marks.spanUTF8(word.data(), size(), USET_SPAN_SIMPLE));
  return word.substr(0, marks.spanBackUTF8(word.data(), size(), USET_SPAN_SIMPLE));
}

Tokenizer::Tokenizer(TextRules rules) : rules_(std::move(rules)) {
  if (rules_.tokenize == TextRules::Tokenize::kWords)
    breaker_ = std::make_unique<WordBreaker>(rules_);
  std::istringstream stopped(rules_.stopped);
  for (std::string word; std::getline(stopped, word);) {
    word = Spell(word, rules_);
    stopped_.Intern(word);
    // Lists write an elided word as "l'".
    if (breaker_ && word.ends_with('\'')) stopped_.Intern(word.substr(0, word.size() - 1));
  }
}

Tokenizer::Tokenizer(Tokenizer&&) noexcept = default;
Tokenizer::~Tokenizer() = default;

void Tokenizer::Split(std::string_view text,
                      const std::function<void(std::string_view)>& take_word) {
  const auto offer = [&](std::string_view word) {
    if (stopped_.size() == 0 || !stopped_.Find(word)) take_word(word);
  };
  SplitAtWhiteSpace(text, [&](std::size_t begin, std::size_t end) {
    if (begin == end) return;
    const std::string token = Spell(text.substr(begin, end - begin), rules_);
    if (!breaker_) return offer(token);
    for (const std::string_view word : breaker_->Words(token)) offer(word);
  });
}

void Tokenizer::KeepWhole(std::string_view token,
                          const std::function<void(std::string_view)>& take_word) {
  std::string spelt;
  if (rules_.lowercase) token = spelt = Spell(token, rules_);
  if (!token.empty() && (stopped_.size() == 0 || !stopped_.Find(token))) take_word(token);
}

std::size_t Tokenizer::LastBoundary(std::string_view text) {
  if (breaker_) return breaker_->LastBoundary(text);
  std::size_t last = 0;
  SplitAtWhiteSpace(text, [&](std::size_t begin, std::size_t /*end*/) { last = begin; });
  return last;
}

}  // namespace wordshard
