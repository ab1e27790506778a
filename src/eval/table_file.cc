#include "wordshard/eval/table_file.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <map>

#include "wordshard/base/strings.h"
#include "wordshard/text/fields.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

// A third column, beside two of words, whose top cell says that it holds remarks.
void DropRemarks(std::vector<TableRow>& rows) {
  const auto top = std::ranges::find_if(rows, [](auto& row) { return row.fields.size() > 2; });
  if (top == rows.end() || top->fields.size() > 3 ||
      std::ranges::any_of(top->fields,
                          [](auto& field) { return ParseDecimal(field).has_value(); }) ||
      !IsAmong(AsciiLower(top->fields[2]), " remarks remark notes note comments comment ")) {
    return;
  }
  if (std::ranges::any_of(rows, [](auto& row) { return row.fields.size() > 3; })) return;
  for (TableRow& row : rows) row.fields.resize(std::min<std::size_t>(row.fields.size(), 2));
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
  DropRemarks(rows);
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
  std::ptrdiff_t pairs = 0;
  for (const char separator : {'\t', ';', ',', '|', kAnySpace}) {
    if (separator != kAnySpace && plain.find(separator) == std::string::npos) continue;
    // Any title of two words would pass for a pair.
    if (separator == kAnySpace && pairs > std::ssize(best) / 2) break;
    std::vector<TableRow> rows = SplitWith(plain, separator);
    // Rows of the commonest width count twice, or a title could tip it to cutting up phrases.
    std::map<std::size_t, std::ptrdiff_t> by_width;
    std::ptrdiff_t count = 0;
    std::ptrdiff_t alike = 0;
    for (const TableRow& row : rows) {
      if (!is_data(row) || LeavesASeparator(row)) continue;
      ++count;
      alike = std::max(alike, ++by_width[row.fields.size()]);
    }
    count += alike;
    if (count > most) {
      most = count;
      pairs = by_width[2];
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
