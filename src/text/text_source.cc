#include "wordshard/text/text_source.h"

#include <utility>

#include "wordshard/base/error.h"
#include "wordshard/base/strings.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {

void TextBatch::Add(bool ready_tokens, std::string_view text, char end) {
  if (text.find('\0') != text.npos) {
    throw Error("line {} of the corpus holds a NUL character, so it is not text.", line_);
  }
  if (!IsValidUtf8(text)) throw Error("line {} of the corpus is not valid UTF-8.", line_);
  if (passages_.empty() || passages_.back().ready_tokens != ready_tokens) {
    passages_.push_back({ready_tokens});
  }
  passages_.back().bytes.append(text) += end;
  bytes_ += text.size() + 1;
}

void TextBatch::AddLine(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  Add(false, text, '\n');
  ++line_;
}

void TextBatch::AddToken(std::string_view token) {
  if (!Trim(token).empty()) Add(true, token, '\0');
}

void TextBatch::EndLine() {
  Add(true, "", '\0');
  ++line_;
}

bool TextBatch::full() const { return bytes_ >= 1 << 16; }

std::vector<TextBatch::Passage> TextBatch::Take() {
  bytes_ = 0;
  return std::exchange(passages_, {});
}

}  // namespace wordshard
