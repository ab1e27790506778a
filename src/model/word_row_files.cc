// Reads files with a word and its numbers in each row: word2vec's and GloVe's.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/decimal.h"
#include "model/lines.h"
#include "model/peer_formats.h"
#include "wordshard/base/copy.h"
#include "wordshard/base/parallel.h"
#include "wordshard/base/strings.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

struct Header {
  std::uint64_t words = 0;
  std::uint64_t dim = 0;
};

void SplitFields(std::string_view line, std::vector<std::string_view>& fields) {
  fields.clear();
  for (const char* end = line.begin();;) {
    const char* start = std::find_if_not(end, line.end(), IsAsciiSpace);
    if (start == line.end()) return;
    end = std::find_if(start, line.end(), IsAsciiSpace);
    fields.emplace_back(start, end);
  }
}

std::optional<Header> ParseHeader(std::string_view line) {
  std::vector<std::string_view> fields;
  SplitFields(line, fields);
  if (fields.size() != 2) return std::nullopt;
  const auto words = ParseNumber<std::uint64_t>(fields[0]);
  const auto dim = ParseNumber<std::uint64_t>(fields[1]);
  return words && dim ? std::optional(Header{*words, *dim}) : std::nullopt;
}

// from_chars calls a value too small for a float an error; as a double it just rounds to zero.
std::optional<float> ParseValue(std::string_view field) {
  if (const auto value = ParseNumber<float>(field)) return value;
  const auto wide = ParseNumber<double>(field);
  return wide && std::abs(*wide) < 1 ? std::optional(static_cast<float>(*wide)) : std::nullopt;
}

bool IsNumber(std::string_view field) { return ParseValue(field).has_value(); }

bool IsText(std::string_view bytes) {
  const auto is_control = [](char c) { return (c & 0xE0) == 0 && !IsAsciiSpace(c); };
  return std::ranges::none_of(bytes, is_control) && IsValidUtf8(bytes);
}

// How many of the last fields are numbers.
std::size_t NumbersAtEnd(std::span<const std::string_view> fields) {
  return std::find_if_not(fields.rbegin(), fields.rend(), IsNumber) - fields.rbegin();
}

// Text has first rows that end in the header's numbers, or else nothing but text in it. A few
// floats can pass for text, but not the rows of a whole block.
bool RowsAreBinary(ByteReader& reader, Header header) {
  constexpr std::size_t kTellingNumbers = 3;
  std::string_view ahead = reader.Peek(1 << 16);
  std::vector<std::string_view> fields;
  std::size_t numbers = 0;
  for (std::string_view rest = ahead; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    SplitFields(line, fields);
    if (fields.empty()) continue;
    if (NumbersAtEnd(fields) < header.dim) break;
    numbers += header.dim;
    if (numbers >= kTellingNumbers) return false;
  }
  if (ahead.size() == 1 << 16) ahead = ahead.substr(0, ahead.rfind(' '));
  return !IsText(ahead);
}

// A header is believed only as far as the file's size bears it out.
std::size_t ExpectedRows(const ByteReader& reader, Header header, std::size_t max_words) {
  if (!reader.knows_size()) return 0;
  return max_words > 0 ? std::min<std::size_t>(max_words, header.words) : header.words;
}

Model ModelOf(WordSieve& words, MatrixBuilder rows, const ByteReader& reader) {
  Model model{.vectors = std::move(rows).Finish()};
  words.Finish(model, reader.name());
  return model;
}

// A word ends at a space, but may hold spaces too. What follows the row shows which it is: LF, in a
// file that has them, or else the next word.
std::optional<std::string> ReadBinaryWord(ByteReader& reader, std::size_t row_bytes,
                                          bool rows_end_in_lf) {
  constexpr std::size_t kLongestSpacedWord = 200;
  const auto first = reader.Until(" ");
  if (!first) return std::nullopt;
  std::string word(*first);
  const std::string_view ahead = reader.Peek(2 * kLongestSpacedWord + row_bytes);
  const auto row_starts_at = [&](std::size_t start) {
    if (start + row_bytes >= ahead.size()) return start + row_bytes == ahead.size();
    const std::string_view rest = ahead.substr(start + row_bytes);
    if (rows_end_in_lf) return rest[0] == '\n';
    return (!word.empty() || ahead[start] != ' ') && IsText(rest.substr(0, rest.find(' '))) &&
           (rest == "\n" || rest.find(' ') != rest.npos);
  };
  if (row_starts_at(0)) return word;
  for (std::size_t space = ahead.find(' '); space < kLongestSpacedWord;
       space = ahead.find(' ', space + 1)) {
    if (!IsText(ahead.substr(0, space))) break;
    if (!row_starts_at(space + 1)) continue;
    word.append(" ").append(ahead.substr(0, space));
    reader.Skip(space + 1);
    break;
  }
  return word;
}

Model ReadBinaryRows(ByteReader& reader, Header header, std::size_t max_words) {
  WordSieve words(max_words);
  MatrixBuilder rows(header.dim, ExpectedRows(reader, header, max_words));
  bool rows_end_in_lf = false;  // word2vec's do; gensim's do not.
  for (std::uint64_t row = 0; row < header.words && !words.full(); ++row) {
    const bool after_lf = reader.Peek(1) == "\n";
    if (after_lf) reader.Skip(1);
    rows_end_in_lf = after_lf && (row == 1 || rows_end_in_lf);
    const auto word = ReadBinaryWord(reader, header.dim * sizeof(float), rows_end_in_lf);
    if (!word) {
      throw reader.Fault(0,
                         fmt::format("the file ends after {} of its {} words", row, header.words));
    }
    ReadBinaryRow(reader, rows.AddRow(), fmt::format("the vector of word number {}", row + 1));
    if (!words.Add(*word, 0)) rows.DropLastRow();
  }
  if (words.rows() == header.words && !Trim(reader.Peek(16)).empty()) {
    throw reader.Fault(0, fmt::format("more follows the header's {} words", header.words),
                       "Correct the header.");
  }
  return ModelOf(words, std::move(rows), reader);
}

// The word of a row that is one word and then just the finite numbers that fill `values`. Nearly
// all rows are; any other gives an empty word, and is left to the rules of TextRows::Add.
std::string_view ParsePlainRow(std::string_view line, std::span<float> values) {
  const char* next = std::ranges::find_if(line, IsAsciiSpace);
  const std::string_view word(line.begin(), next);
  for (float& value : values) {
    if (next == line.end() || !IsAsciiSpace(*next)) return {};
    if (line.end() - next > kShortDecimalBytes) {
      if (const char* end = ParseShortDecimal(next + 1, value)) {
        next = end;
        continue;
      }
    }
    next = std::find_if_not(next + 1, line.end(), IsAsciiSpace);
    const auto [rest, error] = std::from_chars(next, line.end(), value);
    if (error != std::errc() || !std::isfinite(value)) return {};
    next = rest;
  }
  return std::all_of(next, line.end(), IsAsciiSpace) ? word : std::string_view();
}

class TextRows {
 public:
  TextRows(const ByteReader& reader, std::size_t dim, std::optional<Header> header,
           const LoadOptions& options)
      : reader_(reader),
        dim_(dim),
        dim_from_header_(header.has_value()),
        threads_(std::min(kMostThreads, options.ThreadCount())),
        words_(options.max_vocab),
        rows_(dim, header ? ExpectedRows(reader, *header, options.max_vocab) : 0),
        parsed_(threads_ * DivideRoundingUp(kBytesForAThread, Matrix::Bytes(1, dim)), dim) {}

  [[nodiscard]] bool full() const { return words_.full(); }

  // The next stretch of whole lines, parsed side by side.
  void AddSome(Lines& lines) {
    constexpr std::size_t kLinesAtOnce = 16;
    const std::vector<Line> some = lines.Some(threads_ * kBytesForAThread, parsed_.rows());
    std::vector<std::string_view> words(some.size());
    ParallelBatches(threads_, some.size(), kLinesAtOnce, [&](Interval batch, int /*thread*/) {
      for (std::size_t i = batch.begin; i < batch.end; ++i) {
        words[i] = ParsePlainRow(some[i].text, parsed_.row(i));
      }
    });
    std::vector<std::string_view> fields;
    for (std::size_t i = 0; i < some.size() && !full(); ++i) {
      if (words[i].empty()) {
        SplitFields(some[i].text, fields);
        Add(fields, IsAsciiSpace(some[i].text.front()), some[i].number);
        continue;
      }
      last_is_unknown_ = words[i] == "<unk>";
      if (words_.Add(words[i], 0)) CopyRange(parsed_.row(i), rows_.AddRow().begin());
    }
  }

  // A word may hold spaces or be blank, so the values are the last fields.
  void Add(std::span<const std::string_view> fields, bool indented, std::uint64_t line) {
    const bool blank_word = indented && fields.size() == dim_ && IsNumber(fields[0]);
    // With a number in it, a word may be two rows that have run together. A header's count tells.
    const bool doubtful =
        fields.size() > dim_ + 1 && std::any_of(fields.begin() + 1, fields.end() - dim_, IsNumber);
    const auto wrong_length = [&] {
      return reader_.Fault(
          line, fmt::format("'{:.60}' has {} values, not {}", fields[0], fields.size() - 1, dim_));
    };
    if ((fields.size() <= dim_ && !blank_word) || (doubtful && !dim_from_header_))
      throw wrong_length();
    const std::string_view word =
        blank_word ? ""
                   : std::string_view(fields[0].begin(), fields[fields.size() - dim_ - 1].end());
    if (doubtful && doubtful_rows_++ == 0) {
      first_doubt_ = wrong_length();
      first_doubtful_word_ = word;
    }
    last_is_unknown_ = word == "<unk>";
    std::ranges::transform(fields.last(dim_), rows_.AddRow().begin(), [&](std::string_view field) {
      const auto value = ParseValue(field);
      if (value && std::isfinite(*value)) return *value;
      throw reader_.Fault(line, fmt::format("'{}' has the value '{:.60}'", word, field),
                          "Values must be finite numbers, with a point for decimals.");
    });
    if (!words_.Add(word, 0)) rows_.DropLastRow();
  }

  void CheckAgainst(Header header, std::uint64_t line) const {
    const std::size_t count = words_.rows();
    // GloVe's header does not count the <unk> row that it adds.
    const bool complete = count == header.words ||
                          (count == header.words + 1 && last_is_unknown_) ||
                          (full() && count < header.words);
    if (first_doubt_ && (!complete || 2 * doubtful_rows_ > count)) throw InputError(*first_doubt_);
    if (complete) return;
    throw reader_.Fault(
        line, fmt::format("the header claims {} words, but there are {}", header.words, count));
  }

  Model Finish() && {
    Model model = ModelOf(words_, std::move(rows_), reader_);
    if (doubtful_rows_ == 0) return model;
    model.notes.push_back(fmt::format(
        "{}: by the header's width, {} word(s) hold a space and a number, such as '{:.60}'",
        reader_.name(), doubtful_rows_, first_doubtful_word_));
    return model;
  }

 private:
  static constexpr std::size_t kBytesForAThread = std::size_t{1} << 20;
  static constexpr int kMostThreads = 16;  // More would wait for the one that reads.

  const ByteReader& reader_;
  std::size_t dim_;
  bool dim_from_header_;
  int threads_;
  WordSieve words_;
  MatrixBuilder rows_;
  Matrix parsed_;
  bool last_is_unknown_ = false;
  std::size_t doubtful_rows_ = 0;
  std::optional<InputError> first_doubt_;
  std::string first_doubtful_word_;
};

// Programs end their last line. People may not, but they do not type many digits either.
bool EndsInACutNumber(std::span<const std::string_view> fields) {
  constexpr std::size_t kLongestTyped = 5;
  return fields.size() > 2 &&
         std::ranges::any_of(fields.subspan(1, fields.size() - 2), [&](std::string_view field) {
           return field.size() > std::max(kLongestTyped, fields.back().size() + 1);
         });
}

// Of the first row of a file with no header; 0 if it is no such row.
std::size_t WidthOf(std::span<const std::string_view> fields, bool indented) {
  const std::size_t numbers = NumbersAtEnd(fields);
  if (numbers == fields.size()) return indented ? numbers : numbers - 1;
  // A title may end in a number too.
  return numbers + 1 == fields.size() || numbers > 1 ? numbers : 0;
}

void CheckHeader(const ByteReader& reader, Header header, std::uint64_t line) {
  const std::string claim = fmt::format("{} words of {} values", header.words, header.dim);
  if (header.words == 0 || header.dim == 0 || header.dim > kMostDimensions) {
    throw reader.Fault(line, "the header claims " + claim, "This is not a file of word vectors.");
  }
  reader.CheckRoomFor(2.0 * static_cast<double>(header.words) * static_cast<double>(header.dim),
                      claim);
}

}  // namespace

Model ReadWordRows(ByteReader& reader, const LoadOptions& options) {
  if (reader.Peek(kByteOrderMark.size()) == kByteOrderMark) reader.Skip(kByteOrderMark.size());
  Lines lines(reader);
  std::optional<std::string> line = lines.Next();
  if (!line) throw reader.Fault(0, "the file holds no vectors");
  const std::optional<Header> header = ParseHeader(*line);
  std::vector<std::string_view> fields;
  SplitFields(*line, fields);
  if (header) {
    CheckHeader(reader, *header, lines.number());
    if (RowsAreBinary(reader, *header)) return ReadBinaryRows(reader, *header, options.max_vocab);
    line = lines.Next();
  } else if (WidthOf(fields, IsAsciiSpace(line->front())) == 0) {
    throw reader.Fault(lines.number(), "this is neither a header nor a word with its numbers",
                       "We read HDF5, word2vec text and binary, GloVe text and fastText .bin. "
                       "Text has spaces or tabs between its fields, and no title.");
  }

  TextRows rows(reader, header ? header->dim : WidthOf(fields, IsAsciiSpace(line->front())), header,
                options);
  for (; line; line = rows.full() ? std::nullopt : lines.Next()) {
    SplitFields(*line, fields);
    rows.Add(fields, IsAsciiSpace(line->front()), lines.number());
    if (!lines.ended() && !IsAsciiSpace(line->back()) && EndsInACutNumber(fields)) {
      throw reader.Fault(lines.number(), "the file ends within a number, it seems",
                         "If it is whole, end its last line. If it was cut short, copy it again.");
    }
    if (!rows.full()) rows.AddSome(lines);
  }
  if (header) rows.CheckAgainst(*header, lines.number());
  return std::move(rows).Finish();
}

}  // namespace wordshard
