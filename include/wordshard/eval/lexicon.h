// A model as tests see it: unit vectors, looked up by one rule for case.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordshard/kernels/analogy_search.h"
#include "wordshard/model/model.h"
#include "wordshard/model/search.h"

namespace wordshard {

enum class CaseRule { kFold, kExact };

class Lexicon {
 public:
  // A model with subwords gives unknown words vectors too.
  Lexicon(Model model, CaseRule case_rule);

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] ConstMatrixView vectors() const { return model_.vectors.view(); }

  // With case folded, the most frequent of the word's forms.
  [[nodiscard]] std::optional<WordId> Find(std::string_view word) const;
  // The row that Find gives for this row's word.
  [[nodiscard]] WordId Canonical(WordId row) const;
  // Whether the word is unknown only because case is not folded.
  [[nodiscard]] bool MissesByCase(std::string_view word) const;
  // Sets `vector`, a row of a Matrix, to the word's unit vector; false if it has none.
  bool Lookup(std::string_view word, std::span<float> vector) const;

  // For each query, a unit vector, the `count` rows with the greatest cosines, best first. Forms of
  // excluded[query] are left out. Each call first reads all rows, so give it many queries.
  [[nodiscard]] std::vector<std::vector<Neighbor>> Nearest(
      ConstMatrixView queries, std::span<const std::optional<WordId>> excluded, std::size_t count,
      int threads) const;

 private:
  [[nodiscard]] std::optional<WordId> FindFolded(std::string_view word) const;

  Model model_;
  CaseRule case_rule_;
  TextRules caseless_;
  WordTable folded_words_;
  std::vector<WordId> first_rows_;  // By folded word.
  std::vector<WordId> canonical_;   // By row, with case folded.
};

}  // namespace wordshard
