// Files with a word and its numbers in each row: word2vec's, GloVe's and the Projector's.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "model/peer_formats.h"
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

Model ReadBinaryRows(ByteReader& reader, Header header) {
  WordSieve words;
  MatrixBuilder rows(header.dim);
  bool rows_end_in_lf = false;  // word2vec's do; gensim's do not.
  for (std::uint64_t row = 0; row < header.words; ++row) {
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
  if (!Trim(reader.Peek(16)).empty()) {
    throw reader.Fault(0, fmt::format("more follows the header's {} words", header.words),
                       "Correct the header.");
  }
  return ModelOf(words, std::move(rows), reader);
}

class TextRows {
 public:
  TextRows(const ByteReader& reader, std::size_t dim, bool dim_from_header)
      : reader_(reader), dim_(dim), dim_from_header_(dim_from_header), rows_(dim) {}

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
    const bool complete = count == header.words || (count == header.words + 1 && last_is_unknown_);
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
  const ByteReader& reader_;
  std::size_t dim_;
  bool dim_from_header_;
  WordSieve words_;
  MatrixBuilder rows_;
  bool last_is_unknown_ = false;
  std::size_t doubtful_rows_ = 0;
  std::optional<InputError> first_doubt_;
  std::string first_doubtful_word_;
};

// Counts lines from 1, whether they end in LF, CRLF or CR, and passes over blank ones.
class Lines {
 public:
  explicit Lines(ByteReader& reader) : reader_(reader) {}

  std::optional<std::string> Next() {
    while (true) {
      const std::uint64_t start = reader_.offset();
      const auto text = reader_.Until(delimiter_);
      if (!text) return std::nullopt;
      ended_ = reader_.offset() > start + text->size();
      ++number_;
      if (!Trim(*text).empty()) return std::string(*text);
    }
  }
  [[nodiscard]] std::uint64_t number() const { return number_; }
  // Whether the latest line had a line end.
  [[nodiscard]] bool ended() const { return ended_; }

 private:
  static const char* DelimiterOf(std::string_view start) {
    const bool only_returns = start.find('\n') == start.npos && start.find('\r') != start.npos;
    return only_returns ? "\r" : "\n";
  }

  ByteReader& reader_;
  const char* delimiter_ = DelimiterOf(reader_.Peek(1 << 16));
  std::uint64_t number_ = 0;
  bool ended_ = true;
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

void AppendNumbers(std::string& line, std::span<const float> values, std::string_view separator) {
  // fmt writes the shortest text that reads back as the same float.
  fmt::format_to(std::back_inserter(line), "{}\n", fmt::join(values, separator));
}

}  // namespace

Model ReadWordRows(ByteReader& reader) {
  if (reader.Peek(kByteOrderMark.size()) == kByteOrderMark) reader.Skip(kByteOrderMark.size());
  Lines lines(reader);
  std::optional<std::string> line = lines.Next();
  if (!line) throw reader.Fault(0, "the file holds no vectors");
  const std::optional<Header> header = ParseHeader(*line);
  std::vector<std::string_view> fields;
  SplitFields(*line, fields);
  if (header) {
    CheckHeader(reader, *header, lines.number());
    if (RowsAreBinary(reader, *header)) return ReadBinaryRows(reader, *header);
    line = lines.Next();
  } else if (WidthOf(fields, IsAsciiSpace(line->front())) == 0) {
    throw reader.Fault(lines.number(), "this is neither a header nor a word with its numbers",
                       "We read HDF5, word2vec text and binary, GloVe text and fastText .bin. "
                       "Text has spaces or tabs between its fields, and no title.");
  }

  TextRows rows(reader, header ? header->dim : WidthOf(fields, IsAsciiSpace(line->front())),
                header.has_value());
  for (; line; line = lines.Next()) {
    SplitFields(*line, fields);
    rows.Add(fields, IsAsciiSpace(line->front()), lines.number());
    if (!lines.ended() && !IsAsciiSpace(line->back()) && EndsInACutNumber(fields)) {
      throw reader.Fault(lines.number(), "the file ends within a number, it seems",
                         "If it is whole, end its last line. If it was cut short, copy it again.");
    }
  }
  if (header) rows.CheckAgainst(*header, lines.number());
  return std::move(rows).Finish();
}

void WriteWordRows(const Model& model, ModelFormat format, OutputFile& file) {
  if (format != ModelFormat::kGlove) {
    file.Write(fmt::format("{} {}\n", model.vocabulary.size(), model.dim()));
  } else if (model.dim() == 1 && ParseNumber<std::uint64_t>(model.vocabulary.word(0))) {
    throw Error("this model's first row would read as a header. Use --format word2vec-text.");
  }
  std::string line;
  for (WordId id = 0; id < model.vocabulary.size(); ++id) {
    const std::span<const float> vector = model.vectors.row(id);
    line = std::string(model.vocabulary.word(id)) + ' ';
    if (format == ModelFormat::kWord2vecBinary) {
      line.append(reinterpret_cast<const char*>(vector.data()), vector.size_bytes()) += '\n';
    } else {
      AppendNumbers(line, vector, " ");
    }
    file.Write(line);
  }
}

void WriteProjector(const Model& model, const std::string& prefix) {
  if (model.dim() < 2) throw Error("the Embedding Projector needs at least 2 dimensions.");
  OutputFile tensor(prefix + kProjectorEndings[0]);
  OutputFile metadata(prefix + kProjectorEndings[1]);
  for (WordId id = 0; id < model.vocabulary.size(); ++id) {
    std::string line;
    AppendNumbers(line, model.vectors.row(id), "\t");
    tensor.Write(line);
    metadata.Write(std::string(model.vocabulary.word(id)) + '\n');
  }
  tensor.Commit();
  metadata.Commit();
}

}  // namespace wordshard
