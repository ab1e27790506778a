#include "wordshard/text/word_list.h"

#include <algorithm>
#include <sstream>
#include <vector>

#include "wordshard/base/error.h"
#include "wordshard/base/strings.h"
#include "wordshard/text/decoder.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

// A spreadsheet puts its separator on most lines. In any other list it is part of a word.
void SeparateColumnsBySpaces(std::vector<std::string>& lines) {
  const auto filled = std::ranges::count_if(lines, [](auto& line) { return !Trim(line).empty(); });
  for (const char separator : {';', ','}) {
    const auto has_it = [&](const std::string& line) {
      return line.find(separator) != std::string::npos;
    };
    if (2 * std::ranges::count_if(lines, has_it) <= filled) continue;
    for (std::string& line : lines) {
      if (has_it(line)) line[line.rfind(separator)] = ' ';
    }
    return;
  }
}

std::string_view Unquoted(std::string_view word) {
  const bool quoted = word.size() > 2 && word[0] == '"' && word.back() == '"';
  return quoted ? word.substr(1, word.size() - 2) : word;
}

}  // namespace

WordTable ReadWordList(const std::string& path, TextRules rules) {
  Tokenizer tokenizer({.lowercase = rules.lowercase});
  WordTable words;
  std::istringstream text(ReadTextFile(path));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  SeparateColumnsBySpaces(lines);
  for (std::uint64_t number = 1; number <= lines.size(); ++number) {
    const std::string& line = lines[number - 1];
    std::vector<std::string> fields;
    tokenizer.Split(line, [&](std::string_view field) { fields.emplace_back(field); });
    if (fields.size() > 2 || (fields.size() == 2 && !ParseNumber<double>(fields[1]))) {
      throw InputError({.file = path,
                        .line = number,
                        .cause = fmt::format("'{:.60}' is more than one word", line),
                        .remedy = "Put one word on each line, with no title above them."});
    }
    if (!fields.empty()) words.Intern(Unquoted(fields[0]));
  }
  return words;
}

}  // namespace wordshard
