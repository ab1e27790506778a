// Runs test sets on a model, and presents the results.
#pragma once

#include <string>
#include <vector>

#include "wordshard/base/options.h"
#include "wordshard/eval/analogy.h"
#include "wordshard/eval/similarity.h"
#include "wordshard/eval/synonyms.h"

namespace wordshard {

struct EvalOptions {
  CaseRule case_rule = CaseRule::kFold;
  AnalogyRule analogy_rule = AnalogyRule::kAdd;
  bool subwords = false;
  int top = 10;
  bool show_hits = false;

  void Declare(OptionSet& option) {
    DeclareScoring(option);
    option("subwords", subwords, "Give unknown words vectors from their n-grams (fastText).");
    option("show-hits", show_hits, "List the synonyms that were found for each word.");
  }
  // Those that suit a comparison of several models.
  void DeclareScoring(OptionSet& option) {
    option.Choice("case", case_rule, {"fold", "exact"},
                  "How test words are matched. When folding, the most frequent form wins.");
    DeclareRule(option, analogy_rule);
    option("top", top, {1, 10'000}, "How many nearest words the synonym test looks at.");
  }
  static void DeclareRule(OptionSet& option, AnalogyRule& rule) {
    option.Choice("analogy-rule", rule, {"3cosadd", "3cosmul"}, "How analogies are answered.");
  }
  [[nodiscard]] ModelParts parts() const {
    return subwords ? ModelParts::kSubwords : ModelParts::kVectors;
  }
  // Throws if the model, which has that name, cannot be tested so.
  [[nodiscard]] Lexicon LexiconOf(Model model, const std::string& name) const;
};

struct Evaluation {
  EvalOptions options;
  std::size_t candidates = 0;
  std::vector<SimilarityResult> similarity;
  std::vector<AnalogyResult> analogy;
  std::vector<SynonymResult> synonyms;

  [[nodiscard]] static Evaluation Run(const Lexicon& lexicon, const TestSets& sets,
                                      const EvalOptions& options, int threads);

  [[nodiscard]] std::string Text() const;
  [[nodiscard]] std::string Json() const;
  // As the group /evaluation.
  void Write(Hdf5File& file) const;
};

}  // namespace wordshard
