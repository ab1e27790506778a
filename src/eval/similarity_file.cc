// Finds the two words and the score among a similarity set's columns.
#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "eval/test_set_parts.h"
#include "wordshard/base/error.h"
#include "wordshard/base/strings.h"
#include "wordshard/eval/correlation.h"
#include "wordshard/eval/test_sets.h"

namespace wordshard {
namespace {

std::string_view Field(const TableRow& row, std::size_t column) {
  return column < row.fields.size() ? std::string_view(row.fields[column]) : "";
}

// What most of the rows that look like data have in each column.
class Columns {
 public:
  explicit Columns(std::span<const TableRow> rows) {
    for (const TableRow& row : rows) {
      if (!IsRatedPair(row)) continue;
      data_.push_back(&row);
      tallies_.resize(std::max(tallies_.size(), row.fields.size()));
      for (std::size_t column = 0; column < row.fields.size(); ++column) {
        const std::string& field = row.fields[column];
        Tally& tally = tallies_[column];
        if (!field.empty()) ++(ParseDecimal(field) ? tally.numbers : tally.texts);
        if (field.size() == 1) ++tally.letters;
      }
    }
  }

  [[nodiscard]] std::vector<std::size_t> Words() const {
    std::vector<std::size_t> texts = Where(&Tally::texts);
    // Part-of-speech tags may stand beside the words.
    std::vector<std::size_t> longer = texts;
    std::erase_if(longer, [&](std::size_t column) { return Most(tallies_[column].letters); });
    return longer.size() >= 2 ? longer : texts;
  }

  // Without a row number in front of the words.
  [[nodiscard]] std::vector<std::size_t> Scores(std::size_t first_word) const {
    std::vector<std::size_t> numbers = Where(&Tally::numbers);
    if (numbers.size() > 1 && numbers[0] < first_word) numbers.erase(numbers.begin());
    return numbers;
  }

  // Whether the first column follows the mean of the others, as a mean before each rater's does.
  [[nodiscard]] bool FirstSummarisesTheRest(std::span<const std::size_t> columns) const {
    constexpr std::size_t kFewestRaters = 3;
    std::vector<double> firsts;
    std::vector<double> means;
    double gap = 0;
    for (const TableRow* row : data_) {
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

 private:
  struct Tally {
    std::size_t numbers = 0;
    std::size_t texts = 0;
    std::size_t letters = 0;
  };
  [[nodiscard]] bool Most(std::size_t count) const { return 2 * count > data_.size(); }
  [[nodiscard]] std::vector<std::size_t> Where(std::size_t Tally::*kind) const {
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < tallies_.size(); ++column) {
      if (Most(tallies_[column].*kind)) columns.push_back(column);
    }
    return columns;
  }

  std::vector<const TableRow*> data_;
  std::vector<Tally> tallies_;
};

bool NamesAScore(std::string_view heading) {
  static const std::set<std::string> names = {"score", "similarity", "sim",       "relatedness",
                                              "mean",  "average",    "humanmean", "rating",
                                              "gold",  "simlex999"};
  std::string name = AsciiLower(heading);
  std::erase_if(name, [](char c) { return std::isalnum(static_cast<unsigned char>(c)) == 0; });
  return names.contains(name);
}

std::size_t FindScoreColumn(const Columns& columns, std::span<const TableRow> rows,
                            const std::string& path) {
  const std::vector<std::size_t> candidates = columns.Scores(columns.Words()[0]);
  if (candidates.size() == 1) return candidates[0];
  std::vector<std::size_t> named;
  for (const TableRow& row : rows) {
    if (ParseDecimal(Field(row, candidates[0]))) break;
    std::ranges::copy_if(candidates, std::back_inserter(named),
                         [&](std::size_t column) { return NamesAScore(Field(row, column)); });
  }
  if (named.size() == 1) return named[0];
  if (named.empty() && columns.FirstSummarisesTheRest(candidates)) return candidates[0];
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
  return row.fields.size() >= 3 &&
         std::any_of(row.fields.begin() + 2, row.fields.end(), is_number) &&
         std::ranges::any_of(row.fields, is_word);
}

SimilaritySet ParseSimilaritySet(std::string_view text, const std::string& path, int score_column,
                                 std::vector<std::string>& notes) {
  const std::vector<TableRow> rows = SplitTable(text, IsRatedPair);
  const Columns columns(rows);
  const std::vector<std::size_t> words = columns.Words();
  if (words.size() < 2 || columns.Scores(words[0]).empty()) {
    throw InputError({.file = path,
                      .cause = "it has no rows of two words and a score",
                      .remedy = "A similarity set has rows such as 'tiger cat 7.35'."});
  }
  const std::size_t score =
      score_column > 0 ? score_column - 1 : FindScoreColumn(columns, rows, path);

  SimilaritySet set{SetName(path)};
  bool below_header = false;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::string first(Field(rows[i], words[0]));
    const std::string second(Field(rows[i], words[1]));
    const auto value = ParseDecimal(Field(rows[i], score));
    if (value && !first.empty() && !second.empty()) {
      if (set.pairs.empty()) NoteHeading(std::span(rows).first(i), path, notes);
      set.pairs.push_back({first, second, *value});
    } else if (set.pairs.empty() && NamesAScore(Field(rows[i], score))) {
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
