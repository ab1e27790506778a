#include "wordshard/text/paragraphs.h"

#include <utility>

#include "text/unicode.h"

namespace wordshard {

bool EndsInInk(std::string_view bytes) {
  const UChar32 last = unicode::Before(bytes, bytes.size());
  return last >= 0 && !unicode::IsSpace(last);
}

std::string_view ParagraphJoiner::Join(std::string_view text) {
  joined_ = text;
  for (char& c : joined_) {
    const bool ends_pair = std::exchange(after_return_, c == '\r') && c == '\n';
    if (c == '\n' || c == '\r') {
      if (ends_pair || !blank_) c = ' ';
      blank_ = true;
    } else if (blank_) {
      character_ += c;
      if (unicode::Before(character_, character_.size()) < 0) continue;
      blank_ = !EndsInInk(std::exchange(character_, ""));
    }
  }
  return joined_;
}

}  // namespace wordshard
