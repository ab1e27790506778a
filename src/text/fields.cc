#include "wordshard/text/fields.h"

#include <algorithm>
#include <optional>

#include "wordshard/base/strings.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

bool IsSeparator(char c, char separator) {
  return separator == kAnySpace ? IsAsciiSpace(c) : c == separator;
}

// Takes a quoted field from the start of `rest`. A quote that is not closed just before a
// separator, or that would span a tab, is ordinary text.
std::optional<std::string> TakeQuoted(std::string_view& rest, char separator) {
  if (!rest.starts_with('"')) return std::nullopt;
  std::string field;
  for (std::size_t i = 1; i < rest.size() && rest[i] != '\t'; ++i) {
    if (rest[i] != '"' || rest.substr(i, 2) == "\"\"") {
      field += rest[i];
      i += rest[i] == '"' ? 1 : 0;
      continue;
    }
    for (++i; i < rest.size() && rest[i] == ' ' && separator != kAnySpace;) ++i;
    if (i < rest.size() && !IsSeparator(rest[i], separator)) break;
    rest.remove_prefix(i);
    return field;
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> SplitLine(std::string_view line, char separator) {
  std::string_view rest = line;
  std::vector<std::string> fields;
  while (!rest.empty()) {
    if (rest[0] == ' ' || (separator == kAnySpace && IsAsciiSpace(rest[0]))) {
      rest.remove_prefix(1);
      continue;
    }
    std::optional<std::string> field = TakeQuoted(rest, separator);
    if (!field) {
      const auto* end =
          std::ranges::find_if(rest, [&](char c) { return IsSeparator(c, separator); });
      field.emplace(rest.begin(), end);
      rest.remove_prefix(field->size());
    }
    fields.emplace_back(Trim(*field));
    if (!rest.empty()) rest.remove_prefix(1);
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

}  // namespace wordshard
