// Reads analogy questions: rows of four words, or BATS's rows of two.
#include <algorithm>
#include <map>

#include "eval/columns.h"
#include "eval/test_set_parts.h"
#include "wordshard/base/error.h"
#include "wordshard/base/strings.h"
#include "wordshard/eval/test_sets.h"
#include "wordshard/text/spelling.h"

namespace wordshard {
namespace {

constexpr std::size_t kMostPairs = 1000;  // BATS has 50, and the questions grow as their square.

bool IsPair(const TableRow& row) { return row.fields.size() == 2 && !OpensSection(row); }

InputError NoQuestions(const std::string& path) {
  return InputError({.file = path,
                     .cause = "it has no rows of four words, nor of two",
                     .remedy = "An analogy set has rows such as 'man king woman queen'."});
}

InputError BadRow(const std::string& path, const TableRow& row, const char* count) {
  return InputError({.file = path,
                     .line = row.line,
                     .cause = fmt::format("'{:.60}' is not {} words", Join(row.fields, " "), count),
                     .remedy = "Correct the row, or start it with # to leave it out."});
}

// "word1" to "word4", or "a" to "d", give the order. "a1 a2 b1 b2" are taken as they stand.
void OrderByHeadings(const Columns& columns, ColumnList& words) {
  const auto name = [&](std::size_t column) { return AsciiLower(columns.Name(column)); };
  const auto stem = [&](std::size_t column) {
    return name(column).substr(0, name(column).size() - 1);
  };
  const auto is_given = [&](std::size_t column) {
    return HeadingOf(name(column)) == Heading::kWord;
  };
  const std::span given(words.begin(), std::ranges::stable_partition(words, is_given).begin());
  if (given.size() > 2 &&
      std::ranges::all_of(given, [&](auto column) { return stem(column) == stem(given[0]); })) {
    std::ranges::sort(given, {}, name);
  }
}

struct Layout {
  ColumnList words = {0, 1, 2, 3};
  std::optional<std::size_t> section;
  std::size_t width = 4;

  [[nodiscard]] bool Fits(const TableRow& row) const {
    const auto is_empty = [&](std::size_t column) { return Field(row, column).empty(); };
    return !OpensSection(row) && row.fields.size() <= width &&
           std::ranges::none_of(words, is_empty);
  }
};

Layout LayoutOf(const Columns& columns, const std::string& path) {
  std::vector<std::size_t> widths;
  for (const TableRow* row : columns.data()) widths.push_back(row->fields.size());
  if (widths.empty()) throw NoQuestions(path);
  std::ranges::sort(widths);
  Layout layout{.width = widths[(widths.size() - 1) / 2]};
  if (const ColumnList named = columns.Headed(Heading::kSection); !named.empty()) {
    layout.section = named.back();
  }
  const ColumnList words = columns.Words();
  const ColumnList texts = columns.Texts();
  const ColumnList numbers = columns.Numbers();
  if (words.size() == 4 && columns.Headed(Heading::kWord).size() > 2) {
    OrderByHeadings(columns, layout.words = words);
    layout.width = std::max(layout.width, columns.header()->fields.size());
    return layout;
  }
  // Numbers may be words, but then in both halves of a question.
  if (layout.width == 4 &&
      (numbers.empty() || (numbers.size() > 1 && numbers[1] == numbers[0] + 2))) {
    return layout;
  }
  layout.words = texts;
  const auto changes_in = [&](std::size_t column) {
    const auto rows = columns.data();
    std::size_t changes = 0;
    for (std::size_t i = 1; i < rows.size(); ++i) {
      changes += Field(*rows[i], column) != Field(*rows[i - 1], column) ? 1 : 0;
    }
    return changes;
  };
  // A fifth column of text is the section, at whichever end changes less from row to row.
  if (texts.size() == 5 && !layout.section) {
    layout.section = changes_in(texts[4]) < changes_in(texts[0]) ? texts[4] : texts[0];
  }
  if (layout.section) std::erase(layout.words, *layout.section);
  if (layout.words.size() == 4 && columns.Ratings().empty()) return layout;
  throw InputError(
      {.file = path,
       .cause = "it is not clear that its rows are questions of four words",
       .remedy = "Head their columns word1 to word4. Rated pairs go with --similarity."});
}

AnalogySet ParseQuestions(std::span<const TableRow> rows, const std::string& path,
                          std::vector<std::string>& notes) {
  const Columns columns(rows, IsQuestion);
  const Layout layout = LayoutOf(columns, path);
  const ColumnList numbers = columns.Numbers();
  const auto is_question = [&](const TableRow& row) {
    const bool numbered = numbers.empty() || layout.width == 4 || columns.header() != nullptr ||
                          ParseDecimal(Field(row, numbers[0]));
    return (columns.header() == nullptr || &row > columns.header()) && numbered && layout.Fits(row);
  };
  auto first = std::ranges::find_if(rows, OpensSection);
  // One row of four words above the sections is a title. More are questions.
  if (first == rows.end() || std::count_if(rows.begin(), first, is_question) > 1) {
    first = std::ranges::find_if(rows, is_question);
  }
  if (std::none_of(first, rows.end(), is_question)) throw NoQuestions(path);
  NoteHeading({rows.begin(), first}, path, notes);

  AnalogySet set{SetName(path)};
  std::map<std::string, std::size_t> sections;  // By name, where a column gives it.
  for (const TableRow& row : std::span(first, rows.end())) {
    if (OpensSection(row)) {
      set.sections.push_back({std::string(Trim(Join(row.fields, " ").substr(1)))});
      continue;
    }
    if (!layout.Fits(row)) throw BadRow(path, row, "four");
    AnalogySection* section = set.sections.empty() ? nullptr : &set.sections.back();
    if (layout.section || section == nullptr) {
      const std::string name(layout.section ? Field(row, *layout.section) : set.name);
      const auto [place, is_new] =
          sections.try_emplace(Spell(name, {.lowercase = true}), set.sections.size());
      if (is_new) set.sections.push_back({name});
      section = &set.sections[place->second];
    }
    std::ranges::transform(layout.words, section->questions.emplace_back().begin(),
                           [&](std::size_t column) { return row.fields[column]; });
  }
  return set;
}

// Every two pairs make a question, each way round.
AnalogySet ParsePairs(std::span<const TableRow> rows, const std::string& path,
                      std::vector<std::string>& notes) {
  const Columns columns(rows, IsPair);
  const std::span<const TableRow* const> pairs = columns.data();
  if (pairs.size() < 2 || !columns.Numbers().empty()) throw NoQuestions(path);
  if (pairs.size() > kMostPairs) {
    throw InputError({.file = path,
                      .cause = fmt::format("it has more than {} pairs of words", kMostPairs),
                      .remedy = "Every two make a question, so give each relation its own file."});
  }
  const std::size_t above = pairs[0] - rows.data();
  NoteHeading(rows.first(above), path, notes);
  for (const TableRow& row : rows.subspan(above)) {
    if (!IsPair(row) || row.fields[0].empty()) throw BadRow(path, row, "two");
  }
  AnalogySection section{.name = SetName(path), .from_pairs = true};
  for (const TableRow* given : pairs) {
    for (const TableRow* asked : pairs) {
      if (given == asked) continue;
      section.questions.push_back(
          {given->fields[0], given->fields[1], asked->fields[0], asked->fields[1]});
    }
  }
  return {section.name, {std::move(section)}};
}

}  // namespace

bool OpensSection(const TableRow& row) { return row.fields[0].starts_with(':'); }

bool IsQuestion(const TableRow& row) { return row.fields.size() >= 4 && !OpensSection(row); }

AnalogySet ParseAnalogySet(std::string_view text, const std::string& path,
                           std::vector<std::string>& notes) {
  const std::vector<TableRow> questions = SplitTable(text, IsQuestion);
  const std::vector<TableRow> pairs = SplitTable(text, IsPair);
  const std::ptrdiff_t count = std::ranges::count_if(questions, IsQuestion);
  const bool has_sections = std::ranges::any_of(questions, OpensSection);
  return has_sections || count >= std::ranges::count_if(pairs, IsPair)
             ? ParseQuestions(questions, path, notes)
             : ParsePairs(pairs, path, notes);
}

}  // namespace wordshard
