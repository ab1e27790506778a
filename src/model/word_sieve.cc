#include "model/word_sieve.h"

#include <algorithm>

#include "wordshard/base/error.h"
#include "wordshard/base/strings.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {

bool WordSieve::Add(std::string_view word, std::uint64_t count) {
  if (full()) {
    kept_.push_back(false);
    return false;
  }
  auto& [not_text, blank, repeated] = skipped_;
  Skipped* skipped = !IsValidUtf8(word) || word.find('\0') != word.npos ? &not_text
                     : Trim(word).empty()                               ? &blank
                     : vocabulary_.Find(word)                           ? &repeated
                                                                        : nullptr;
  kept_.push_back(skipped == nullptr);
  if (skipped == nullptr) {
    vocabulary_.Add(word, count);
  } else if (skipped->count++ == 0) {
    skipped->first = fmt::format("word number {}", rows());
    if (skipped == &repeated) skipped->first += fmt::format(", '{:.60}'", word);
  }
  return kept_.back();
}

void WordSieve::AddAll(std::span<const std::string> words, std::span<const std::uint64_t> counts) {
  constexpr std::size_t kAhead = 16;
  vocabulary_.Reserve(max_words_ > 0 ? std::min(max_words_, words.size()) : words.size());
  for (std::size_t row = 0; row < words.size() && !full(); ++row) {
    if (row + kAhead < words.size()) vocabulary_.Prefetch(words[row + kAhead]);
    Add(words[row], counts[row]);
  }
}

void WordSieve::Finish(Model& model, const std::string& file) {
  if (vocabulary_.size() == 0) {
    throw InputError({.file = file,
                      .cause = "it has no word that is UTF-8 text",
                      .remedy = "If the file is whole, convert its words to UTF-8."});
  }
  for (const auto& [kind, count, first] : skipped_) {
    if (count == 0) continue;
    model.notes.push_back(fmt::format("{}: skipped {} of {} words as {}, starting with {}", file,
                                      count, rows(), kind, first));
  }
  model.vocabulary = std::move(vocabulary_);
}

}  // namespace wordshard
