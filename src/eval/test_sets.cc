#include "wordshard/eval/test_sets.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <set>

#include "eval/columns.h"
#include "eval/test_set_parts.h"
#include "wordshard/base/error.h"
#include "wordshard/base/strings.h"
#include "wordshard/store/atomic_file.h"
#include "wordshard/text/decoder.h"

namespace wordshard {
namespace {

bool HoldsAnalogies(const TextFile& file, int score_column) {
  const auto is_rated = [](const TableRow& row) { return IsRatedPair(row) && !OpensSection(row); };
  const std::vector<TableRow> rows = SplitTable(file.text, is_rated);
  const Columns columns(rows, is_rated);
  const auto others = std::count_if(rows.begin(), rows.end(), std::not_fn(OpensSection)) -
                      std::ssize(columns.data());
  const bool mostly_rated =
      std::ssize(columns.data()) + (columns.header() != nullptr ? 2 : 0) >= others;
  if (columns.data().empty() || !mostly_rated) {
    const auto is_unrated = [](const TableRow& row) {
      return (IsQuestion(row) || row.fields.size() == 2) && !IsRatedPair(row);
    };
    return std::ranges::count_if(SplitTable(file.text, is_unrated), is_unrated) >
           std::ssize(columns.data());
  }
  if (columns.Words().size() < 4) return false;
  if (columns.Headed(Heading::kWord).size() > 2 || columns.Ratings().empty()) return true;
  if (score_column > 0 || !columns.Headed(Heading::kScore).empty() || columns.Ratings().size() > 1)
    return false;
  throw InputError(
      {.file = file.name,
       .cause = "its rows have four words and a number, so it may be either kind of test",
       .remedy = "Give it with --similarity, or head the columns word1 to word4."});
}

// The files at a path, which may be a folder or an archive. BATS comes with a description in JSON.
std::vector<TextFile> FilesAt(const std::string& path, std::vector<std::string>& notes) {
  std::vector<TextFile> files;
  for (const std::string& file : ListFiles({&path, 1})) {
    std::ranges::move(ReadTextFiles(file), std::back_inserter(files));
  }
  std::ranges::stable_sort(files, {}, &TextFile::name);
  const auto is_description = [](const TextFile& file) {
    return SetName(file.name) == "metadata.json";
  };
  const auto found = std::ranges::find_if(files, is_description);
  if (files.size() > 1 && found != files.end()) {
    notes.push_back(fmt::format("{}: taken for a description, and not read", found->name));
    files.erase(found);
  }
  // An archive of one file is named as a compressed file is.
  if (files.size() == 1 && !std::filesystem::is_directory(path)) files[0].name = path;
  return files;
}

// The files of pairs beneath one path are the sections of one set, which has the path's name.
void AddAnalogies(std::span<const TextFile> files, const std::string& path, TestSets& sets) {
  std::optional<std::size_t> joint;
  for (const TextFile& file : files) {
    AnalogySet set = ParseAnalogySet(file.text, file.name, sets.notes);
    if (set.sections[0].from_pairs && joint) {
      sets.analogy[*joint].sections.push_back(std::move(set.sections[0]));
      continue;
    }
    if (set.sections[0].from_pairs) {
      joint = sets.analogy.size();
      if (file.name != path) set.name = SetName(DestinationOf(path));
    }
    sets.analogy.push_back(std::move(set));
  }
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
  static const std::set<std::string> endings = {".txt", ".csv", ".tsv", ".tab", ".gz",  ".bz2",
                                                ".xz",  ".zst", ".zip", ".lz4", ".tar", ".tgz"};
  // A file within an archive is named "archive(file)".
  const std::size_t open =
      path.ends_with(')') && access(path.c_str(), F_OK) != 0 ? path.find('(') : path.npos;
  std::filesystem::path name =
      std::filesystem::path(open == path.npos ? path
                                              : path.substr(open + 1, path.size() - open - 2))
          .filename();
  while (endings.contains(AsciiLower(name.extension().string()))) name = name.stem();
  return name;
}

void NoteHeading(std::span<const TableRow> rows, const std::string& path,
                 std::vector<std::string>& notes) {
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
  const auto add_pairs = [&](std::span<const TextFile> files, std::vector<SimilaritySet>& to) {
    for (const TextFile& file : files) {
      to.push_back(ParseSimilaritySet(file.text, file.name, paths.score_column, sets.notes));
    }
  };
  for (const std::string& path : paths.similarity)
    add_pairs(FilesAt(path, sets.notes), sets.similarity);
  for (const std::string& path : paths.synonyms)
    add_pairs(FilesAt(path, sets.notes), sets.synonyms);
  for (const std::string& path : paths.analogy) AddAnalogies(FilesAt(path, sets.notes), path, sets);
  for (const std::string& path : paths.either) {
    std::vector<TextFile> analogies;
    for (TextFile& file : FilesAt(path, sets.notes)) {
      if (HoldsAnalogies(file, paths.score_column)) {
        analogies.push_back(std::move(file));
      } else {
        add_pairs({&file, 1}, sets.similarity);
      }
    }
    AddAnalogies(analogies, path, sets);
  }
  MakeNamesDistinct(sets.similarity);
  MakeNamesDistinct(sets.synonyms);
  MakeNamesDistinct(sets.analogy);
  return sets;
}

}  // namespace wordshard
