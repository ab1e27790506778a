// Splits text tables into fields, as people and spreadsheets save them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wordshard {

struct TableRow {
  std::uint64_t line = 0;
  std::vector<std::string> fields;  // Trimmed and unquoted, without empty ones at the end.
};

// The rows that are neither empty nor # comments. The separator is whichever of tab, semicolon,
// comma, bar and white space gives the most rows that pass `is_data`.
[[nodiscard]] std::vector<TableRow> SplitTable(std::string_view text,
                                               const std::function<bool(const TableRow&)>& is_data);

// A finite number, with a decimal point or a decimal comma.
[[nodiscard]] std::optional<double> ParseDecimal(std::string_view field);

}  // namespace wordshard
