#include "wordshard/eval/test_sets.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "eval/test_set_parts.h"
#include "wordshard/base/error.h"
#include "wordshard/base/strings.h"
#include "wordshard/text/decoder.h"

namespace wordshard {
namespace {

bool HoldsAnalogies(std::string_view text) {
  const auto is_pair = [](const TableRow& row) { return IsRatedPair(row) && !OpensSection(row); };
  const auto is_only_a_question = [&](const TableRow& row) {
    return IsQuestion(row) && !is_pair(row);
  };
  return std::ranges::count_if(SplitTable(text, IsQuestion), is_only_a_question) >
         std::ranges::count_if(SplitTable(text, is_pair), is_pair);
}

// Results are listed by name, so a repeated one gets a number.
template <class Set>
void MakeNamesDistinct(std::vector<Set>& sets) {
  std::set<std::string> taken;
  for (Set& set : sets) {
    const std::string name = set.name;
    for (int copy = 2; !taken.insert(set.name).second; ++copy) {
      set.name = fmt::format("{} ({})", name, copy);
    }
  }
}

}  // namespace

std::string SetName(const std::string& path) {
  static const std::set<std::string> endings = {".txt", ".csv", ".tsv", ".tab", ".gz",
                                                ".bz2", ".xz",  ".zst", ".zip"};
  std::filesystem::path name = std::filesystem::path(path).filename();
  while (endings.contains(AsciiLower(name.extension().string()))) name = name.stem();
  return name;
}

void NoteHeading(std::span<const TableRow> rows, const std::string& path,
                 std::vector<std::string>& notes) {
  constexpr std::size_t kLongestHeading = 8;
  if (rows.size() > kLongestHeading) {
    throw InputError({.file = path,
                      .line = rows[0].line,
                      .cause = fmt::format("{} rows from here on are not data", rows.size()),
                      .remedy = "Correct them, or start each with # to leave it out."});
  }
  for (const TableRow& row : rows) {
    notes.push_back(fmt::format("{}:{}: taken for a title or header: {:.60}", path, row.line,
                                Join(row.fields, " ")));
  }
}

TestSets TestSets::Load(const TestPaths& paths) {
  TestSets sets;
  const auto pairs = [&](const std::string& text, const std::string& path) {
    return ParseSimilaritySet(text, path, paths.score_column, sets.notes);
  };
  for (const std::string& path : ListFiles(paths.similarity)) {
    sets.similarity.push_back(pairs(ReadTextFile(path), path));
  }
  for (const std::string& path : ListFiles(paths.synonyms)) {
    sets.synonyms.push_back(pairs(ReadTextFile(path), path));
  }
  for (const std::string& path : ListFiles(paths.analogy)) {
    sets.analogy.push_back(ParseAnalogySet(ReadTextFile(path), path, sets.notes));
  }
  for (const std::string& path : ListFiles(paths.either)) {
    const std::string text = ReadTextFile(path);
    if (HoldsAnalogies(text)) {
      sets.analogy.push_back(ParseAnalogySet(text, path, sets.notes));
    } else {
      sets.similarity.push_back(pairs(text, path));
    }
  }
  MakeNamesDistinct(sets.similarity);
  MakeNamesDistinct(sets.synonyms);
  MakeNamesDistinct(sets.analogy);
  return sets;
}

}  // namespace wordshard
