#include "wordshard/eval/lexicon.h"

#include <algorithm>

#include "wordshard/base/copy.h"
#include "wordshard/kernels/rows.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

// Lower-casing keeps "Maße" from "Masse". A model whose own case was folded has lost that already.
TextRules CaselessRules(TextRules rules) {
  if (rules.edition == 1 && !rules.lowercase) rules = {};
  rules.lowercase = true;
  return rules;
}

}  // namespace

Lexicon::Lexicon(Model model, CaseRule case_rule)
    : model_(std::move(model)), case_rule_(case_rule), caseless_(CaselessRules(model_.rules())) {
  NormalizeRows(model_.vectors.view());
  for (WordId row = 0; row < model_.vocabulary.size(); ++row) {
    const WordId folded = folded_words_.Intern(Spell(model_.vocabulary.word(row), caseless_));
    if (folded == first_rows_.size()) first_rows_.push_back(row);
    canonical_.push_back(first_rows_[folded]);
  }
}

std::optional<WordId> Lexicon::FindFolded(std::string_view word) const {
  std::string spelt = Spell(word, caseless_);
  if (const auto found = folded_words_.Find(spelt)) return found;
  std::ranges::replace(spelt, ' ', '_');
  if (const auto found = folded_words_.Find(spelt)) return found;
  // A file that records no rules may have been made by folding, as "strasse".
  return model_.settings.contains("tokenize") ? std::nullopt
                                              : folded_words_.Find(Normalize(spelt, true));
}

std::optional<WordId> Lexicon::Find(std::string_view word) const {
  if (case_rule_ == CaseRule::kExact) return model_.Find(word);
  const auto folded = FindFolded(word);
  return folded ? std::optional(first_rows_[*folded]) : std::nullopt;
}

WordId Lexicon::Canonical(WordId row) const {
  return case_rule_ == CaseRule::kExact ? row : canonical_[row];
}

bool Lexicon::MissesByCase(std::string_view word) const { return !Find(word) && FindFolded(word); }

bool Lexicon::Lookup(std::string_view word, std::span<float> vector) const {
  if (const auto row = Find(word)) {
    CopyRange(vectors().row(*row), vector.begin());
    return true;
  }
  const Matrix composed = model_.VectorOf(word);
  if (composed.rows() == 0) return false;
  CopyRange(composed.row(0), vector.begin());
  NormalizeRows({vector.data(), 1, vector.size()});
  return true;
}

std::vector<std::vector<Neighbor>> Lexicon::Nearest(ConstMatrixView queries,
                                                    std::span<const std::optional<WordId>> excluded,
                                                    std::size_t count, int threads) const {
  return VectorSearch(vectors(), threads)
      .Nearest(queries, count,
               [&](std::size_t query, WordId row) { return Canonical(row) == excluded[query]; });
}

}  // namespace wordshard
