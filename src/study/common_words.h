// The words that all of a study's models have, on which they are scored.
#pragma once

#include <string>

#include "wordshard/eval/lexicon.h"

namespace wordshard {

class CommonWords {
 public:
  // In a lower-cased vocabulary a word stands for all its forms, and takes the row of the most
  // frequent one from a model that keeps case.
  CommonWords(Vocabulary words, bool lowercased)
      : words_(std::move(words)), lowercased_(lowercased) {}

  // Throws, and changes nothing, if fewer than two words would be left.
  void KeepThoseOf(const Lexicon& lexicon);
  // The model's vectors for these words, in their order.
  [[nodiscard]] Model Restrict(const Lexicon& lexicon) const;
  [[nodiscard]] const Vocabulary& words() const { return words_; }

 private:
  [[nodiscard]] std::optional<WordId> RowOf(const Lexicon& lexicon, WordId word) const;

  Vocabulary words_;
  bool lowercased_;
};

// For looking words up, without vectors.
[[nodiscard]] inline Lexicon LexiconOf(const Vocabulary& words, CaseRule rule) {
  return {{words, Matrix(words.size(), 1)}, rule};
}

}  // namespace wordshard
