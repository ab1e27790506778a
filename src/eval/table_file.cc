#include "wordshard/eval/table_file.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>

#include "wordshard/base/strings.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

constexpr char kAnySpace = ' ';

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

std::vector<std::string> SplitLine(std::string_view rest, char separator) {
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

std::vector<TableRow> SplitWith(std::string_view text, char separator) {
  std::vector<TableRow> rows;
  for (std::uint64_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (line.find_first_not_of(" \t,;|\"") == std::string_view::npos) continue;
    std::vector<std::string> fields = SplitLine(line, separator);
    if (!fields.empty() && !fields[0].starts_with('#')) rows.push_back({number, std::move(fields)});
  }
  return rows;
}

// As when "tiger, cat, 7" is split at its spaces.
bool LeavesASeparator(const TableRow& row) {
  const std::string_view second = row.fields.size() > 1 ? std::string_view(row.fields[1]) : "";
  return second.ends_with(',') || second.ends_with(';') || second.ends_with('|');
}

}  // namespace

std::vector<TableRow> SplitTable(std::string_view text,
                                 const std::function<bool(const TableRow&)>& is_data) {
  // Text pasted from the web has no-break spaces.
  const std::string plain = boost::replace_all_copy(std::string(text), "\u00A0", " ");
  std::vector<TableRow> best;
  std::ptrdiff_t most = -1;
  for (const char separator : {'\t', ';', ',', '|', kAnySpace}) {
    if (separator != kAnySpace && plain.find(separator) == std::string::npos) continue;
    std::vector<TableRow> rows = SplitWith(plain, separator);
    const std::ptrdiff_t count = std::ranges::count_if(
        rows, [&](const TableRow& row) { return is_data(row) && !LeavesASeparator(row); });
    if (count > most) {
      most = count;
      best = std::move(rows);
    }
  }
  return best;
}

std::optional<double> ParseDecimal(std::string_view field) {
  constexpr std::string_view kMinusSign = "\u2212";
  std::string text(field);
  if (text.starts_with(kMinusSign)) text.replace(0, kMinusSign.size(), "-");
  std::ranges::replace(text, ',', '.');
  const auto number = ParseNumber<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

}  // namespace wordshard
