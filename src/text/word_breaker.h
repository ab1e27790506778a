// ICU's word boundaries, and all that we tailor in them.
#pragma once

#include <unicode/brkiter.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "wordshard/text/text_rules.h"
#include "wordshard/text/word_table.h"

namespace wordshard {

// Takes text without white space, spelt by the same rules. Use one for each thread.
class WordBreaker {
 public:
  explicit WordBreaker(const TextRules& rules);

  // Parts of `text`. The list lasts until the next call.
  [[nodiscard]] const std::vector<std::string_view>& Words(std::string_view text);
  // A place near the end at which no word is cut.
  [[nodiscard]] std::size_t LastBoundary(std::string_view text);

 private:
  struct Span {
    std::size_t begin = 0;
    std::size_t end = 0;
    bool spaced = false;  // Of a script that has spaces between words, and so no emoji either.
    bool has_letter = false;
  };

  icu::BreakIterator& BoundariesIn(std::string_view text);
  [[nodiscard]] bool Joins(std::string_view text, Span left, Span right) const;
  void FindSpans(std::string_view text);
  void AddWords(std::string_view text);
  void AddWithoutElisions(std::string_view word);
  void AddAroundKeptWords(std::string_view text);

  bool tailored_;
  bool joins_at_colons_;
  std::string_view elisions_;
  WordTable kept_;
  WordTable kept_starts_;  // Every start of a kept word, itself included.
  std::unique_ptr<icu::BreakIterator> boundaries_;
  std::string masked_;
  std::vector<Span> spans_;
  std::vector<std::string_view> words_;
};

}  // namespace wordshard
