// What a test set's columns hold, by their headings and by their contents.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordshard/eval/table_file.h"

namespace wordshard {

using ColumnList = std::vector<std::size_t>;

[[nodiscard]] std::string_view Field(const TableRow& row, std::size_t column);

enum class Heading { kUnknown, kWord, kAnswer, kScore, kSection, kRowNumber };
[[nodiscard]] Heading HeadingOf(std::string_view name);

// Holds pointers into the rows.
class Columns {
 public:
  Columns(std::span<const TableRow> rows, bool (*is_data)(const TableRow&));

  [[nodiscard]] std::span<const TableRow* const> data() const { return data_; }
  // Null if no row above the data names columns.
  [[nodiscard]] const TableRow* header() const { return header_; }
  [[nodiscard]] std::string_view Name(std::size_t column) const;
  [[nodiscard]] ColumnList Headed(Heading heading) const;

  // The columns that most rows fill with text, and with numbers.
  [[nodiscard]] ColumnList Texts() const { return Where(&Tally::texts); }
  [[nodiscard]] ColumnList Numbers() const { return Where(&Tally::numbers); }
  // The texts that are headed as words, or else those that are not tags or sentences.
  [[nodiscard]] ColumnList Words() const;
  // The numbers that do not just name their rows.
  [[nodiscard]] ColumnList Ratings() const;

 private:
  struct Tally {
    std::size_t numbers = 0;
    std::size_t texts = 0;
    std::size_t tags = 0;
    std::size_t sentences = 0;
  };
  [[nodiscard]] bool Most(std::size_t count) const { return 2 * count > data_.size(); }
  [[nodiscard]] ColumnList Where(std::size_t Tally::*kind) const;
  [[nodiscard]] bool NamesRows(std::size_t column) const;
  void Count();
  void FindHeader(std::span<const TableRow> rows);

  std::vector<const TableRow*> data_;
  std::vector<Tally> tallies_;
  const TableRow* header_ = nullptr;
  std::size_t unheaded_ = 0;  // R writes no heading above its row numbers.
};

}  // namespace wordshard
