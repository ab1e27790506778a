// Finds the two words and the score among a similarity set's columns.
#include <algorithm>
#include <cmath>

#include "eval/columns.h"
#include "eval/test_set_parts.h"
#include "wordshard/base/error.h"
#include "wordshard/base/strings.h"
#include "wordshard/eval/correlation.h"
#include "wordshard/eval/test_sets.h"

namespace wordshard {
namespace {

// Whether the first column follows the mean of the others, as a mean before each rater's does.
bool FirstSummarisesTheRest(const Columns& table, std::span<const std::size_t> columns) {
  constexpr std::size_t kFewestRaters = 3;
  std::vector<double> firsts;
  std::vector<double> means;
  double gap = 0;
  for (const TableRow* row : table.data()) {
    double sum = 0;
    std::size_t raters = 0;
    for (const std::size_t column : columns.subspan(1)) {
      const auto rating = ParseDecimal(Field(*row, column));
      sum += rating.value_or(0);
      raters += rating ? 1 : 0;
    }
    if (raters < kFewestRaters) continue;
    firsts.push_back(ParseDecimal(Field(*row, columns[0])).value_or(0));
    means.push_back(sum / static_cast<double>(raters));
    gap += std::abs(firsts.back() - means.back());
  }
  if (!(Pearson(firsts, means) > 0.9)) return false;
  const auto [low, high] = std::ranges::minmax(firsts);
  return gap / static_cast<double>(firsts.size()) <
         0.1 * (high - low);  // Outliers may be left out.
}

std::size_t FindScoreColumn(const Columns& columns, const std::string& path) {
  const ColumnList candidates = columns.Ratings();
  if (candidates.size() == 1) return candidates[0];
  ColumnList named = candidates;
  std::erase_if(named, [&](std::size_t column) {
    return HeadingOf(columns.Name(column)) != Heading::kScore;
  });
  if (named.size() == 1) return named[0];
  if (named.empty() && FirstSummarisesTheRest(columns, candidates)) return candidates[0];
  std::vector<std::string> numbers;
  numbers.reserve(candidates.size());
  for (const std::size_t column : candidates) numbers.push_back(std::to_string(column + 1));
  throw InputError({.file = path,
                    .cause = "the score could be in any of columns " + Join(numbers, ", "),
                    .remedy = "Name one with --score-column, or head it 'score'."});
}

}  // namespace

bool IsRatedPair(const TableRow& row) {
  const auto is_number = [](const std::string& field) { return ParseDecimal(field).has_value(); };
  const auto is_word = [&](const std::string& field) {
    return !field.empty() && !is_number(field);
  };
  // One of the two words may be a number, such as a year.
  const std::ptrdiff_t words = std::ranges::count_if(row.fields, is_word);
  return row.fields.size() >= 3 && words > 0 &&
         std::any_of(row.fields.begin() + (words > 1 ? 0 : 2), row.fields.end(), is_number);
}

SimilaritySet ParseSimilaritySet(std::string_view text, const std::string& path, int score_column,
                                 std::vector<std::string>& notes) {
  const std::vector<TableRow> rows = SplitTable(text, IsRatedPair);
  const Columns columns(rows, IsRatedPair);
  const ColumnList words = columns.Words();
  if (words.size() < 2 || (score_column == 0 && columns.Ratings().empty())) {
    throw InputError({.file = path,
                      .cause = "it has no rows of two words and a score",
                      .remedy = "A similarity set has rows such as 'tiger cat 7.35'."});
  }
  if (columns.Headed(Heading::kWord).size() > 2 && words.size() == 4) {
    throw InputError({.file = path,
                      .cause = "its header names four words, not two",
                      .remedy = "Questions go with --analogy."});
  }
  const std::size_t score = score_column > 0 ? score_column - 1 : FindScoreColumn(columns, path);

  SimilaritySet set{SetName(path)};
  bool below_header = false;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::string first(Field(rows[i], words[0]));
    const std::string second(Field(rows[i], words[1]));
    const auto value = ParseDecimal(Field(rows[i], score));
    const bool above_data = columns.header() != nullptr && &rows[i] <= columns.header();
    if (!above_data && value && !first.empty() && !second.empty()) {
      if (set.pairs.empty()) NoteHeading(std::span(rows).first(i), path, notes);
      set.pairs.push_back({first, second, *value});
    } else if (set.pairs.empty() && &rows[i] == columns.header()) {
      below_header = true;
    } else if (below_header || !set.pairs.empty()) {
      throw InputError(
          {.file = path,
           .line = rows[i].line,
           .cause = fmt::format("'{:.60}' does not have words in columns {} and {} and a number in "
                                "column {}",
                                Join(rows[i].fields, " "), words[0] + 1, words[1] + 1, score + 1),
           .remedy = "Correct the row, or start it with # to leave it out."});
    }
  }
  if (set.pairs.empty()) {
    throw InputError({.file = path, .cause = fmt::format("column {} has no scores", score + 1)});
  }
  return set;
}

}  // namespace wordshard
