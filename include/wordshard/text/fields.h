// Splits a line of a table into fields, as people and spreadsheets save them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wordshard {

// As a separator: any run of ASCII white space.
inline constexpr char kAnySpace = ' ';

// Trimmed and unquoted, without empty ones at the end.
[[nodiscard]] std::vector<std::string> SplitLine(std::string_view line, char separator);

}  // namespace wordshard
