#include "wordshard/text/word_list.h"

#include <algorithm>
#include <sstream>

#include "wordshard/base/error.h"
#include "wordshard/base/strings.h"
#include "wordshard/text/decoder.h"
#include "wordshard/text/fields.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

// A spreadsheet puts its separator on most lines. In any other list it is part of a word.
char SeparatorOf(std::span<const std::string> lines) {
  const auto filled = std::ranges::count_if(lines, [](auto& line) { return !Trim(line).empty(); });
  for (const char separator : {'\t', ';', ','}) {
    const auto has_it = [&](const std::string& line) {
      return line.find(separator) != std::string::npos;
    };
    if (2 * std::ranges::count_if(lines, has_it) > filled) return separator;
  }
  return kAnySpace;
}

std::vector<std::string> FieldsOf(const std::string& line, char separator) {
  Tokenizer tokenizer({});
  std::vector<std::string> fields;
  for (const std::string& field : SplitLine(line, separator)) {
    tokenizer.Split(field, [&](std::string_view part) { fields.emplace_back(part); });
  }
  return fields;
}

bool IsEntry(const std::vector<std::string>& fields) {
  return fields.size() == 1 || (fields.size() == 2 && ParseNumber<double>(fields[1]));
}

// Such as "word,count".
bool IsHeader(const std::vector<std::string>& fields) {
  return fields.size() == 2 && IsAmong(AsciiLower(fields[0]), " word token term ");
}

}  // namespace

std::vector<std::string> ReadListedWords(const std::string& path) {
  std::istringstream text(ReadTextFile(path));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  const char separator = SeparatorOf(lines);
  std::vector<std::string> words;
  for (std::uint64_t number = 1; number <= lines.size(); ++number) {
    const std::string& line = lines[number - 1];
    const std::vector<std::string> fields = FieldsOf(line, separator);
    if (IsEntry(fields)) {
      words.push_back(fields[0]);
    } else if (!fields.empty() && !(words.empty() && IsHeader(fields))) {
      throw InputError({.file = path,
                        .line = number,
                        .cause = fmt::format("'{:.60}' is more than one word", line),
                        .remedy = "Put one word on each line, with no title above them."});
    }
  }
  return words;
}

WordTable ReadWordList(const std::string& path, const TextRules& rules) {
  WordTable words;
  for (const std::string& word : ReadListedWords(path)) words.Intern(Spell(word, rules));
  return words;
}

}  // namespace wordshard
