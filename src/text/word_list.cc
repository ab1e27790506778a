#include "wordshard/text/word_list.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <sstream>

#include "wordshard/base/error.h"
#include "wordshard/base/strings.h"
#include "wordshard/text/decoder.h"
#include "wordshard/text/fields.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

bool IsFilled(const std::string& line) { return !Trim(line).empty(); }

// A spreadsheet puts its separator on most lines. In any other list it is part of a word.
char SeparatorOf(std::span<const std::string> lines) {
  const auto filled = std::ranges::count_if(lines, IsFilled);
  for (const char separator : {'\t', ';', ','}) {
    const auto has_it = [&](const std::string& line) {
      return line.find(separator) != std::string::npos;
    };
    if (2 * std::ranges::count_if(lines, has_it) > filled) return separator;
  }
  return kAnySpace;
}

std::vector<std::string> PartsOf(std::span<const std::string> fields) {
  Tokenizer tokenizer({});
  std::vector<std::string> parts;
  for (const std::string& field : fields) {
    tokenizer.Split(field, [&](std::string_view part) { parts.emplace_back(part); });
  }
  return parts;
}

struct Header {
  std::size_t rows = 0;  // With any title above it.
  std::size_t column = 0;
};

// Such as "word,count". Below a title, both names must be known.
std::optional<Header> FindHeader(std::span<const std::string> lines, char separator) {
  constexpr std::size_t kLongestHeading = 8;
  for (std::size_t row = 0; row < std::min(lines.size(), kLongestHeading); ++row) {
    const std::vector<std::string> names = SplitLine(AsciiLower(lines[row]), separator);
    const auto place_of = [&](std::string_view known) -> std::size_t {
      return std::ranges::find_if(names, [&](auto& name) { return IsAmong(name, known); }) -
             names.begin();
    };
    const std::size_t column = place_of(" word words token term ");
    if (column == names.size() || names.size() < 2) continue;
    const bool on_top =
        row == 0 && separator != kAnySpace && std::ranges::none_of(names, [](auto& name) {
          return ParseNumber<double>(name).has_value();
        });
    if (on_top || place_of(" count frequency freq n rank id ") < names.size())
      return Header{row + 1, column};
  }
  return std::nullopt;
}

// Those around a list that was copied from Markdown.
void BlankFences(std::span<std::string> lines) {
  if (std::ranges::count_if(lines, IsFilled) < 3) return;
  std::string& first = *std::find_if(lines.begin(), lines.end(), IsFilled);
  std::string& last = *std::find_if(lines.rbegin(), lines.rend(), IsFilled);
  if (Trim(first).starts_with("```") && Trim(last) == "```") first = last = "";
}

// A spreadsheet's last row, if a number in it is the sum of its column. Otherwise it is a word.
void BlankTotal(std::span<std::string> lines, char separator) {
  std::vector<double> sums;
  std::size_t rows = 0;
  std::string* total = nullptr;
  for (std::string& line : lines) {
    const std::vector<std::string> parts = PartsOf(SplitLine(line, separator));
    if (parts.empty()) continue;
    total = nullptr;
    sums.resize(std::max(sums.size(), parts.size()));
    for (std::size_t column = 1; column < parts.size(); ++column) {
      const double number = ParseNumber<double>(parts[column]).value_or(0);
      if (rows > 1 && number > 0 && number == sums[column] && AsciiLower(parts[0]) == "total") {
        total = &line;
      }
      sums[column] += number;
    }
    ++rows;
  }
  if (total != nullptr) total->clear();
}

// As Python, JSON or R writes a list. Its brackets and quotes would pass for parts of its words.
bool IsCode(std::span<const std::string> words) {
  const auto is_quoted = [](auto& word) { return word.starts_with('\'') && word.ends_with('\''); };
  return std::ranges::all_of(words, is_quoted) ||
         (words.front().find_first_of("[{(") != std::string::npos &&
          words.back().find_first_of("]})") != std::string::npos);
}

// As papers print a list: "aster, clover, hyacinth".
std::vector<std::string> WordsOnOneLine(std::span<const std::string> lines) {
  if (std::ranges::count_if(lines, IsFilled) != 1) return {};
  std::vector<std::string> fields = SplitLine(*std::ranges::find_if(lines, IsFilled), ',');
  std::erase_if(fields, std::not_fn(IsFilled));
  std::vector<std::string> words = PartsOf(fields);
  const auto is_number = [](auto& word) { return ParseNumber<double>(word).has_value(); };
  if (words.size() < 3 || words.size() != fields.size() || std::ranges::any_of(words, is_number) ||
      IsCode(words)) {
    return {};
  }
  return words;
}

}  // namespace

std::vector<std::string> ReadListedWords(const std::string& path) {
  std::istringstream text(ReadTextFile(path));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  BlankFences(lines);
  if (std::vector<std::string> words = WordsOnOneLine(lines); !words.empty()) return words;
  const char separator = SeparatorOf(lines);
  BlankTotal(lines, separator);
  const std::optional<Header> header = FindHeader(lines, separator);
  std::vector<std::string> words;
  for (std::size_t row = header ? header->rows : 0; row < lines.size(); ++row) {
    std::vector<std::string> fields = SplitLine(lines[row], separator);
    if (header && separator != kAnySpace && header->column < fields.size())
      fields = {fields[header->column]};
    std::vector<std::string> parts = PartsOf(fields);
    if (header && separator == kAnySpace && parts.size() == 2)
      std::swap(parts[0], parts[header->column % 2]);
    if (parts.size() == 1 || (parts.size() == 2 && ParseNumber<double>(parts[1]))) {
      words.push_back(parts[0]);
    } else if (!parts.empty() && parts[0] != "#") {
      throw InputError({.file = path,
                        .line = row + 1,
                        .cause = fmt::format("'{:.60}' is more than one word", lines[row]),
                        .remedy = "Put one word on each line, or head their column 'word'."});
    }
  }
  if (words.empty()) throw InputError({.file = path, .cause = "it lists no words"});
  return words;
}

WordTable ReadWordList(const std::string& path, const TextRules& rules) {
  WordTable words;
  for (const std::string& word : ReadListedWords(path)) words.Intern(Spell(word, rules));
  return words;
}

}  // namespace wordshard
