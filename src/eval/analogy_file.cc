// Reads analogy questions, in sections that each start with ": name".
#include <algorithm>

#include "eval/test_set_parts.h"
#include "wordshard/base/error.h"
#include "wordshard/base/strings.h"
#include "wordshard/eval/test_sets.h"

namespace wordshard {
namespace {

// Such as "word1 word2 word3 word4" and "a b c d".
bool IsHeader(const TableRow& row) {
  const auto names_column = [](const std::string& field) {
    return field.size() == 1 || AsciiLower(field).starts_with("word");
  };
  return std::ranges::all_of(row.fields, names_column);
}

}  // namespace

bool OpensSection(const TableRow& row) { return row.fields[0].starts_with(':'); }

bool IsQuestion(const TableRow& row) {
  return row.fields.size() == 4 && !OpensSection(row) && std::ranges::count(row.fields, "") == 0;
}

AnalogySet ParseAnalogySet(std::string_view text, const std::string& path,
                           std::vector<std::string>& notes) {
  const std::vector<TableRow> rows = SplitTable(text, IsQuestion);
  auto first = std::ranges::find_if(rows, OpensSection);
  // One row of four words above the sections is a title. More are questions.
  if (first == rows.end() || std::count_if(rows.begin(), first, IsQuestion) > 1) {
    first = std::ranges::find_if(rows, IsQuestion);
    if (first != rows.end() && IsHeader(*first)) ++first;
  }
  if (std::none_of(first, rows.end(), IsQuestion)) {
    throw InputError({.file = path,
                      .cause = "it has no rows of four words",
                      .remedy = "An analogy set has rows such as 'man king woman queen'."});
  }
  NoteHeading({rows.begin(), first}, path, notes);

  AnalogySet set{SetName(path)};
  for (const TableRow& row : std::span(first, rows.end())) {
    const std::vector<std::string>& words = row.fields;
    if (OpensSection(row)) {
      set.sections.push_back({std::string(Trim(Join(words, " ").substr(1)))});
      continue;
    }
    if (!IsQuestion(row)) {
      throw InputError({.file = path,
                        .line = row.line,
                        .cause = fmt::format("'{:.60}' is not four words", Join(words, " ")),
                        .remedy = "Correct the row, or start it with # to leave it out."});
    }
    if (set.sections.empty()) set.sections.push_back({set.name});
    set.sections.back().questions.push_back({words[0], words[1], words[2], words[3]});
  }
  return set;
}

}  // namespace wordshard
