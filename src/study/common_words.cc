#include "study/common_words.h"

#include <algorithm>

#include "wordshard/base/copy.h"
#include "wordshard/base/error.h"

namespace wordshard {

std::optional<WordId> CommonWords::RowOf(const Lexicon& lexicon, WordId word) const {
  const auto exact = lexicon.model().vocabulary.Find(words_.word(word));
  return exact && !lowercased_ ? exact : lexicon.Find(words_.word(word));
}

void CommonWords::KeepThoseOf(const Lexicon& lexicon) {
  Vocabulary common;
  std::vector<bool> taken(lexicon.vectors().rows());  // Twins would fill each other's neighbours.
  for (WordId id = 0; id < words_.size(); ++id) {
    const auto row = RowOf(lexicon, id);
    if (!row || taken[*row]) continue;
    taken[*row] = true;
    common.Add(words_.word(id), 0);
  }
  if (common.size() < 2) throw Error("it shares fewer than two words with the other models.");
  words_ = std::move(common);
}

Model CommonWords::Restrict(const Lexicon& lexicon) const {
  Model model{words_, Matrix(words_.size(), lexicon.model().dim())};
  for (WordId id = 0; id < words_.size(); ++id) {
    const WordId row = RowOf(lexicon, id).value();
    CopyRange(lexicon.vectors().row(row), model.vectors.row(id).begin());
  }
  return model;
}

}  // namespace wordshard
