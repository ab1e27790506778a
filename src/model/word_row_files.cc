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

// Text has a first row of exactly the header's numbers, or else nothing but text in it. A few
// floats can pass for text, but not the rows of a whole block.
bool RowsAreBinary(ByteReader& reader, Header header) {
  std::string_view ahead = reader.Peek(1 << 16);
  std::vector<std::string_view> fields;
  SplitFields(ahead.substr(0, ahead.find('\n')), fields);
  if (header.dim > 2 && fields.size() == header.dim + 1 &&
      std::all_of(fields.begin() + 1, fields.end(), IsNumber)) {
    return false;
  }
  if (ahead.size() == 1 << 16) ahead = ahead.substr(0, ahead.rfind(' '));
  const auto is_control = [](char c) { return (c & 0xE0) == 0 && !IsAsciiSpace(c); };
  return std::ranges::any_of(ahead, is_control) || !IsValidUtf8(ahead);
}

Model ReadBinaryRows(ByteReader& reader, Header header) {
  Model model;
  MatrixBuilder rows(header.dim);
  for (std::uint64_t row = 0; row < header.words; ++row) {
    if (reader.Peek(1) == "\n") reader.Skip(1);  // word2vec writes one; gensim does not.
    const auto word = reader.Until(" ");
    if (!word) {
      throw reader.Fault(0,
                         fmt::format("the file ends after {} of its {} words", row, header.words));
    }
    AddWord(model.vocabulary, *word, 0, reader);
    ReadBinaryRow(reader, rows.AddRow(), fmt::format("the vector of word number {}", row + 1));
  }
  if (!Trim(reader.Peek(16)).empty()) {
    throw reader.Fault(0, fmt::format("more follows the header's {} words", header.words),
                       "Correct the header.");
  }
  model.vectors = std::move(rows).Finish();
  return model;
}

class TextRows {
 public:
  TextRows(const ByteReader& reader, std::size_t dim) : reader_(reader), dim_(dim), rows_(dim) {}

  void Add(std::span<const std::string_view> fields, std::uint64_t line) {
    // Some published files have words with spaces in them, so the values are the last fields.
    // With a number in it, such a word is more likely two rows that have run together.
    const bool spaced_word =
        fields.size() > dim_ + 1 && std::none_of(fields.begin() + 1, fields.end() - dim_, IsNumber);
    if (fields.size() != dim_ + 1 && !spaced_word) {
      throw reader_.Fault(
          line, fmt::format("'{:.60}' has {} values, not {}", fields[0], fields.size() - 1, dim_));
    }
    const std::string_view word(fields[0].begin(), fields[fields.size() - dim_ - 1].end());
    AddWord(model_.vocabulary, word, 0, reader_, line);
    std::ranges::transform(fields.last(dim_), rows_.AddRow().begin(), [&](std::string_view field) {
      const auto value = ParseValue(field);
      if (value && std::isfinite(*value)) return *value;
      throw reader_.Fault(line, fmt::format("'{}' has the value '{:.60}'", word, field),
                          "Values must be finite numbers, with a point for decimals.");
    });
  }

  [[nodiscard]] const Vocabulary& vocabulary() const { return model_.vocabulary; }
  Model Finish() && {
    model_.vectors = std::move(rows_).Finish();
    return std::move(model_);
  }

 private:
  const ByteReader& reader_;
  std::size_t dim_;
  MatrixBuilder rows_;
  Model model_;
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
  } else if (fields.size() < 2 || !std::all_of(fields.begin() + 1, fields.end(), IsNumber)) {
    throw reader.Fault(lines.number(), "this is neither a header nor a word with its numbers",
                       "We read HDF5, word2vec text and binary, GloVe text and fastText .bin. "
                       "Text has spaces or tabs between its fields, and no title.");
  }

  TextRows rows(reader, header ? header->dim : fields.size() - 1);
  for (; line; line = lines.Next()) {
    SplitFields(*line, fields);
    rows.Add(fields, lines.number());
    if (!lines.ended() && !IsAsciiSpace(line->back()) && EndsInACutNumber(fields)) {
      throw reader.Fault(lines.number(), "the file ends within a number, it seems",
                         "If it is whole, end its last line. If it was cut short, copy it again.");
    }
  }
  const std::size_t count = rows.vocabulary().size();
  // GloVe's header does not count the <unk> row that it adds.
  if (header && count != header->words &&
      (count != header->words + 1 || rows.vocabulary().Find("<unk>") != header->words)) {
    throw reader.Fault(lines.number(), fmt::format("the header claims {} words, but there are {}",
                                                   header->words, count));
  }
  return std::move(rows).Finish();
}

void WriteWordRows(const Model& model, ModelFormat format, AtomicFile& file) {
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
  AtomicFile tensor(prefix + kProjectorEndings[0]);
  AtomicFile metadata(prefix + kProjectorEndings[1]);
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
