// Any UTF-8, by any text rules, gives words that are UTF-8 and hold no space.
#include <algorithm>
#include <cstdlib>

#include "wordshard/text/paragraphs.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  const std::string_view text(bytes, size);
  if (!IsValidUtf8(text) || text.find('\0') != text.npos) return -1;
  constexpr auto kWords = TextRules::Tokenize::kWords;
  const std::string first_line(text.substr(0, text.find_first_of(" \t\r\n\v\f")));
  for (const TextRules& rules :
       {TextRules{.tokenize = kWords, .lowercase = true, .language = "fr", .stopped = "l'\na"},
        TextRules{.tokenize = kWords, .language = "fi", .kept = "贾母\n.NET\n" + first_line},
        TextRules{.tokenize = kWords, .lowercase = true, .edition = 1},
        TextRules{.lowercase = true, .language = "tr"}}) {
    Tokenizer tokenizer(rules);
    tokenizer.Split(text, [](std::string_view word) {
      if (word.empty() || !IsValidUtf8(word) || std::ranges::any_of(word, IsAsciiSpace))
        std::abort();
    });
    if (size > 0 && !IsValidUtf8(text.substr(0, tokenizer.LastBoundary(text)))) std::abort();
  }
  ParagraphJoiner joiner;
  std::string joined(joiner.Join(text.substr(0, size / 2)));
  joined += joiner.Join(text.substr(size / 2));
  if (joined != ParagraphJoiner().Join(text)) std::abort();
  return 0;
}

}  // namespace wordshard
