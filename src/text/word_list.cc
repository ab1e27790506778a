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

// Spreadsheets add quotes and separators. A word that is itself such a mark stays.
std::string_view WithoutCsvMarks(std::string_view word) {
  const std::size_t separator = word.find_last_of(",;");
  const bool count_follows = separator != std::string_view::npos && separator > 0 &&
                             !ParseNumber<double>(word.substr(separator - 1, 1)) &&
                             ParseNumber<double>(word.substr(separator + 1));
  if (count_follows) word = word.substr(0, separator);
  if (word.size() > 2 && word[0] == '"' && word.back() == '"')
    return word.substr(1, word.size() - 2);
  return word;
}

}  // namespace

WordTable ReadWordList(const std::string& path, TextRules rules) {
  Tokenizer tokenizer({.lowercase = rules.lowercase});
  WordTable words;
  std::istringstream lines(ReadTextFile(path));
  std::vector<std::string> fields;
  std::string line;
  for (std::uint64_t number = 1; std::getline(lines, line); ++number) {
    fields.clear();
    tokenizer.Split(line, [&](std::string_view field) { fields.emplace_back(field); });
    if (fields.size() > 2 || (fields.size() == 2 && !ParseNumber<double>(fields[1]))) {
      throw InputError({.file = path,
                        .line = number,
                        .cause = fmt::format("'{:.60}' is more than one word", line),
                        .remedy = "Put one word on each line, with no title above them."});
    }
    if (!fields.empty()) words.Intern(fields.size() == 1 ? WithoutCsvMarks(fields[0]) : fields[0]);
  }
  return words;
}

}  // namespace wordshard
