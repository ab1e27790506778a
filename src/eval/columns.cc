#include "eval/columns.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "eval/test_set_parts.h"
#include "wordshard/base/strings.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

// A part of speech.
bool IsTag(std::string_view field) {
  return field.size() == 1 ||
         IsAmong(AsciiLower(field), " noun verb adj adjective adv adverb propn nn vb jj rb ");
}

// Such as "word", "word1", "w2", "b", "a1" and "bstar".
bool NamesAWord(std::string_view name) {
  const auto is_index = [](char c) { return (c >= '0' && c <= '4') || (c >= 'a' && c <= 'd'); };
  if (name.ends_with("star")) name.remove_suffix(4);
  if (name.ends_with("prime")) name.remove_suffix(5);
  if (IsAmong(name, " word a b c d x y ")) return true;
  if (name.size() < 2 || !is_index(name.back())) return false;
  return IsAmong(name.substr(0, name.size() - 1),
                 name.back() <= '4' ? " word w term token concept lemma item mot wort a b x y "
                                    : " word term token concept lemma item ");
}

}  // namespace

std::string_view Field(const TableRow& row, std::size_t column) {
  return column < row.fields.size() ? std::string_view(row.fields[column]) : "";
}

Heading HeadingOf(std::string_view name) {
  std::string key = AsciiLower(name);
  std::erase_if(key, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0; });
  if (NamesAWord(key)) return Heading::kWord;
  if (IsAmong(key, " target answer expected ")) return Heading::kAnswer;
  if (IsAmong(key, " type category section relation group subcategory ")) return Heading::kSection;
  if (IsAmong(key, " id index idx no nr row number pairid unnamed0 ")) return Heading::kRowNumber;
  return IsAmong(key,
                 " score similarity sim relatedness mean average avg human humanmean rating "
                 "gold simlex999 meanscore meanrating averagescore similarityscore goldscore ")
             ? Heading::kScore
             : Heading::kUnknown;
}

Columns::Columns(std::span<const TableRow> rows, bool (*is_data)(const TableRow&)) {
  for (const TableRow& row : rows) {
    if (is_data(row)) data_.push_back(&row);
  }
  Count();
  FindHeader(rows);
  if (header_ == nullptr) return;
  std::erase_if(data_, [&](const TableRow* row) { return row <= header_; });
  Count();
  if (!data_.empty() && header_->fields.size() + 1 == data_[0]->fields.size() &&
      Most(tallies_[0].numbers) && HeadingOf(header_->fields[0]) != Heading::kRowNumber &&
      NamesRows(0)) {
    unheaded_ = 1;
  }
}

void Columns::Count() {
  constexpr std::ptrdiff_t kLongestPhrase = 5;
  tallies_.clear();
  for (const TableRow* row : data_) {
    tallies_.resize(std::max(tallies_.size(), row->fields.size()));
    for (std::size_t column = 0; column < row->fields.size(); ++column) {
      const std::string& field = row->fields[column];
      Tally& tally = tallies_[column];
      if (!field.empty()) ++(ParseDecimal(field) ? tally.numbers : tally.texts);
      if (IsTag(field)) ++tally.tags;
      if (std::ranges::count(field, ' ') >= kLongestPhrase) ++tally.sentences;
    }
  }
}

// Above rows with numbers, it is the last without one that has a name that we know. Among rows of
// words alone, it must name every word's column.
void Columns::FindHeader(std::span<const TableRow> rows) {
  const ColumnList numbers = Numbers();
  for (const TableRow& row : rows.first(std::min(rows.size(), kLongestHeading + 1))) {
    if (OpensSection(row)) return;
    if (!numbers.empty() && ParseDecimal(Field(row, numbers[0]))) return;
    std::set<std::string> words;
    bool known = false;
    for (const std::string& field : row.fields) {
      const Heading heading = HeadingOf(field);
      known = known || heading != Heading::kUnknown;
      if (heading == Heading::kWord || heading == Heading::kAnswer) words.insert(AsciiLower(field));
    }
    if (!numbers.empty()) {
      if (known && row.fields.size() > 2) header_ = &row;
    } else if (words.size() == 4 || (words.size() == 2 && row.fields.size() == 2)) {
      header_ = &row;
      return;
    }
  }
}

std::string_view Columns::Name(std::size_t column) const {
  return header_ != nullptr && column >= unheaded_ ? Field(*header_, column - unheaded_) : "";
}

ColumnList Columns::Headed(Heading heading) const {
  ColumnList columns;
  for (std::size_t column = 0; column < tallies_.size(); ++column) {
    if (HeadingOf(Name(column)) == heading) columns.push_back(column);
  }
  return columns;
}

ColumnList Columns::Where(std::size_t Tally::*kind) const {
  ColumnList columns;
  for (std::size_t column = 0; column < tallies_.size(); ++column) {
    if (Most(tallies_[column].*kind)) columns.push_back(column);
  }
  return columns;
}

ColumnList Columns::Words() const {
  ColumnList named = Headed(Heading::kWord);
  if (named.size() % 2 == 1) std::ranges::copy(Headed(Heading::kAnswer), std::back_inserter(named));
  const auto holds_text = [&](std::size_t column) { return tallies_[column].texts > 0; };
  if ((named.size() == 2 || named.size() == 4) && std::ranges::any_of(named, holds_text) &&
      std::ranges::none_of(header_->fields,
                           [](auto& name) { return ParseDecimal(name).has_value(); })) {
    return named;
  }
  ColumnList words = Texts();
  std::erase_if(words, [&](std::size_t column) {
    return Most(tallies_[column].tags) || Most(tallies_[column].sentences) ||
           HeadingOf(Name(column)) == Heading::kSection;
  });
  return words.size() >= 2 ? words : Texts();
}

// Whole numbers that count up; or any whole numbers, in front of a question; or distinct ones, in
// front of other numbers.
bool Columns::NamesRows(std::size_t column) const {
  std::vector<std::int64_t> values;
  for (const TableRow* row : data_) {
    const std::string_view field = Field(*row, column);
    if (const auto whole = ParseNumber<std::int32_t>(field)) {
      values.push_back(*whole);
    } else if (ParseDecimal(field)) {
      return false;
    }
  }
  const auto skips = [](std::int64_t first, std::int64_t next) { return next != first + 1; };
  if (values.size() > 2 && std::ranges::adjacent_find(values, skips) == values.end()) return true;
  if (Numbers().size() == 1) return Words().size() >= 4;
  return std::set(values.begin(), values.end()).size() == values.size();
}

ColumnList Columns::Ratings() const {
  ColumnList numbers = Numbers();
  const ColumnList words = Words();
  if (numbers.empty() || words.empty()) return {};
  if (numbers[0] < words[0] && HeadingOf(Name(numbers[0])) != Heading::kScore &&
      NamesRows(numbers[0])) {
    numbers.erase(numbers.begin());
  }
  std::erase_if(numbers, [&](std::size_t column) {
    return HeadingOf(Name(column)) == Heading::kRowNumber || std::ranges::count(words, column) > 0;
  });
  return numbers;
}

}  // namespace wordshard
