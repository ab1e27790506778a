// An evaluation's results as tables to read.
#include <fmt/format.h>

#include <cmath>

#include "wordshard/eval/evaluation.h"

namespace wordshard {
namespace {

using Part = AnalogyResult::Part;

std::string Figure(double value, int decimals) {
  return std::isnan(value) ? "-" : fmt::format("{:.{}f}", value, decimals);
}

std::string Percent(double fraction) { return Figure(100 * fraction, 1); }

std::string Coverage(std::size_t used, std::size_t total, std::size_t case_misses = 0) {
  return fmt::format("{:>15}{}{}", fmt::format("{}/{}", used, total),
                     used == 0 ? "  nothing is covered" : "",
                     case_misses > 0 ? fmt::format("  {} missed by case", case_misses) : "");
}

std::string SimilarityTable(std::span<const SimilarityResult> results) {
  if (results.empty()) return "";
  std::string text = fmt::format("\n{:<32}{:>9}{:>9}{:>15}\n", "Similarity (x 100)", "Spearman",
                                 "Pearson", "pairs");
  for (const SimilarityResult& result : results) {
    text += fmt::format("  {:<30}{:>9}{:>9}{}\n", result.name, Percent(result.spearman),
                        Percent(result.pearson),
                        Coverage(result.cosines.size(), result.total, result.case_misses));
  }
  return text;
}

std::string AnalogyTable(const AnalogyResult& result) {
  std::string text = fmt::format("\n{:<32}{:>9}{:>9}{:>15}\n", "Analogy: " + result.name, "% right",
                                 "macro", "questions");
  const auto add_row = [&](const AnalogyTally& tally, const std::string& macro,
                           std::size_t misses) {
    text += fmt::format("  {:<30}{:>9}{:>9}{}\n", tally.name, Percent(tally.accuracy()), macro,
                        Coverage(tally.used(), tally.total, misses));
  };
  for (const AnalogyTally& section : result.sections) add_row(section, "", 0);
  if (result.Pooled(Part::kSemantic).total > 0 && result.Pooled(Part::kSyntactic).total > 0) {
    for (const Part part : {Part::kSemantic, Part::kSyntactic}) {
      add_row(result.Pooled(part), Percent(result.Macro(part)), 0);
    }
  }
  add_row(result.Pooled(Part::kAll), Percent(result.Macro(Part::kAll)), result.case_misses);
  return text;
}

std::string SynonymRow(const SynonymResult& result) {
  const SynonymResult::Scores scores = result.Score();
  return fmt::format(
      "  {:<30}{:>9}{:>9}{:>9}{:>10}{:>10}{}\n", result.name, scores.hits, Percent(scores.recall),
      Figure(scores.average_rank, 3), Figure(scores.average_rank_with_hit, 3),
      Figure(scores.average_rank_hits_only, 3), Coverage(result.targets.size(), result.total));
}

std::string Hits(const SynonymResult& result) {
  std::string text;
  for (const auto& [gold, found_at] : result.targets) {
    for (std::size_t i = 0; i < found_at.size(); ++i) {
      if (found_at[i] == 0) continue;
      text += fmt::format("    {}: {}, rated {}, found {}\n", gold.target, gold.partners[i], i + 1,
                          found_at[i]);
    }
  }
  return text;
}

std::string SynonymTable(std::span<const SynonymResult> results, bool show_hits) {
  if (results.empty()) return "";
  std::string text = fmt::format("\n{:<32}{:>9}{:>9}{:>9}{:>10}{:>10}{:>15}\n",
                                 fmt::format("Synonyms in the top {}", results[0].top), "hits",
                                 "% recall", "rank", "with hit", "hits only", "targets");
  for (const SynonymResult& result : results) {
    text += SynonymRow(result) + (show_hits ? Hits(result) : "");
  }
  return text + SynonymRow(SynonymResult::Pooled(results));
}

}  // namespace

std::string Evaluation::Text() const {
  std::string text =
      fmt::format("{} candidate words; case {}; analogies by {}; unknown words {}\n", candidates,
                  options.case_rule == CaseRule::kFold ? "folded" : "exact",
                  options.analogy_rule == AnalogyRule::kAdd ? "3CosAdd" : "3CosMul",
                  options.subwords ? "built from n-grams where possible" : "skipped");
  text += SimilarityTable(similarity);
  for (const AnalogyResult& result : analogy) text += AnalogyTable(result);
  return text + SynonymTable(synonyms, options.show_hits);
}

}  // namespace wordshard
