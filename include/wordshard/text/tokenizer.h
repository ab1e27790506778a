// The Unicode rules that split text into words.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "wordshard/text/spelling.h"
#include "wordshard/text/text_rules.h"
#include "wordshard/text/word_table.h"

namespace wordshard {

// Longer tokens are dropped whole, and counted. No language's words come near it.
inline constexpr std::size_t kMaxWordBytes = 1000;

[[nodiscard]] constexpr bool IsAsciiSpace(char c) {
  return static_cast<int>(c == ' ') + static_cast<int>(static_cast<unsigned char>(c - '\t') < 5) !=
         0;
}
[[nodiscard]] constexpr bool IsAsciiLetter(char c) {
  return static_cast<unsigned char>((c | 0x20) - 'a') < 26;
}
[[nodiscard]] constexpr bool IsUtf8Continuation(char c) { return (c & 0xC0) == 0x80; }
// `list` has a space before and after each of its words.
[[nodiscard]] bool IsAmong(std::string_view word, std::string_view list);
[[nodiscard]] bool IsAscii(std::string_view text);
[[nodiscard]] bool IsValidUtf8(std::string_view text);
[[nodiscard]] std::string_view WithoutEdgePunctuation(std::string_view word);

class WordBreaker;

// Takes valid UTF-8. Use one for each thread.
class Tokenizer {
 public:
  explicit Tokenizer(TextRules rules);
  Tokenizer(Tokenizer&&) noexcept;
  ~Tokenizer();

  void Split(std::string_view text, const std::function<void(std::string_view)>& take_word);
  // For a token that is ready: only lower case and the stop words apply.
  void KeepWhole(std::string_view token, const std::function<void(std::string_view)>& take_word);
  // Where the last token starts, so that text before it can be split without what follows.
  [[nodiscard]] std::size_t LastBoundary(std::string_view text);

 private:
  TextRules rules_;
  WordTable stopped_;
  std::unique_ptr<WordBreaker> breaker_;  // Null when splitting at white space.
};

}  // namespace wordshard
