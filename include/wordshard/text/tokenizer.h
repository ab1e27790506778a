// The Unicode rules that split text into words and give each word one spelling.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "wordshard/text/text_rules.h"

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
[[nodiscard]] bool IsValidUtf8(std::string_view text);

// Composed (NFC), and with case folded if asked.
[[nodiscard]] std::string Normalize(std::string_view text, bool fold_case);

// Takes valid UTF-8. Use one for each thread.
class Tokenizer {
 public:
  explicit Tokenizer(TextRules rules);
  Tokenizer(Tokenizer&&) noexcept;
  ~Tokenizer();

  void Split(std::string_view text, const std::function<void(std::string_view)>& take_word);
  // Where the last token starts, so that text before it can be split without what follows.
  [[nodiscard]] std::size_t LastBoundary(std::string_view text);

 private:
  struct WordBreaker;
  TextRules rules_;
  std::unique_ptr<WordBreaker> breaker_;  // Null when splitting at white space.
};

}  // namespace wordshard
