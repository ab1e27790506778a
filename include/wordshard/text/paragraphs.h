// Makes one line of each paragraph of wrapped text.
#pragma once

#include <string>
#include <string_view>

namespace wordshard {

// Use one for each file, or for a part of one that starts within a line that is not blank.
class ParagraphJoiner {
 public:
  // Turns the end of each line that is not blank into a space. Takes UTF-8 in pieces of any length.
  // The result lasts until the next call.
  [[nodiscard]] std::string_view Join(std::string_view text);

 private:
  std::string joined_;
  std::string character_;  // The bytes so far of one that may be white space.
  bool blank_ = false;
  bool after_return_ = false;
};

// Whether the last character is whole and no white space. `bytes` may start within a character.
[[nodiscard]] bool EndsInInk(std::string_view bytes);

}  // namespace wordshard
