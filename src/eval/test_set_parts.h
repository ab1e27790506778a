// What the two kinds of test set share.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "wordshard/eval/table_file.h"

namespace wordshard {

// The most rows that a title and a header may take.
inline constexpr std::size_t kLongestHeading = 8;

[[nodiscard]] bool IsRatedPair(const TableRow& row);
[[nodiscard]] bool OpensSection(const TableRow& row);
[[nodiscard]] bool IsQuestion(const TableRow& row);
// The file's name without its folder and its endings.
[[nodiscard]] std::string SetName(const std::string& path);
// Notes the rows above the data, and refuses more than a title and a header could take.
void NoteHeading(std::span<const TableRow> rows, const std::string& path,
                 std::vector<std::string>& notes);

}  // namespace wordshard
