// fastText's .bin files.
#include <algorithm>
#include <numeric>

#include "model/peer_formats.h"
#include "wordshard/base/strings.h"

namespace wordshard {
namespace {

constexpr std::int32_t kVersion = 12;
constexpr std::int32_t kHierarchical = 1;
constexpr std::int32_t kNegative = 2;
constexpr std::int32_t kCbow = 1;
constexpr std::int32_t kSkipGram = 2;
constexpr std::int32_t kSupervised = 3;
constexpr std::string_view kEndOfLine = "</s>";  // fastText gives this word no n-grams.

#pragma pack(push, 1)
struct Header {
  std::int32_t magic, version;
  std::int32_t dim, window, epochs, min_count, negative, word_ngrams, loss, model;
  std::int32_t buckets, min_ngram, max_ngram, rate_updates;
  double sample;
  std::int32_t entries, words, labels;
  std::int64_t tokens, pruned;
};

struct WordEntry {
  std::int64_t count;
  std::int8_t is_label;
};

struct MatrixHeader {
  std::int8_t quantised;
  std::int64_t rows, columns;
};
#pragma pack(pop)

void CheckHeader(const ByteReader& reader, Header header) {
  const auto refuse = [&](const std::string& cause) {
    throw reader.Fault(0, cause, "Export its word vectors as a .vec file, and use that.");
  };
  if (header.version > kVersion) refuse(fmt::format("its version is {}", +header.version));
  if (header.model == kSupervised) refuse("it is a supervised model");
  if (header.pruned >= 0) refuse("it is a quantised model");
  if (header.dim < 1 || header.dim > kMostDimensions || header.words < 1 || header.labels < 0 ||
      header.entries != std::int64_t{header.words} + header.labels || header.buckets < 0) {
    throw reader.Fault(0, "its header is damaged");
  }
  reader.CheckRoomFor(4.0 * header.dim * (1.0 * header.words + header.buckets),
                      fmt::format("{} words and {} buckets of {} values", +header.words,
                                  +header.buckets, +header.dim));
}

void ReadMatrixHeader(ByteReader& reader, std::int64_t rows, std::int64_t columns) {
  const auto header = reader.Read<MatrixHeader>("a matrix's header");
  if (header.quantised != 0) {
    throw reader.Fault(0, "it is a quantised model", "Use the .bin or .vec that it was made from.");
  }
  if (header.rows != rows || header.columns != columns) {
    throw reader.Fault(0, fmt::format("a matrix is {} x {}, not {} x {}", +header.rows,
                                      +header.columns, rows, columns));
  }
}

Matrix ReadRows(ByteReader& reader, Header header, const WordSieve& words, std::string_view what) {
  MatrixBuilder rows(header.dim);
  for (std::int32_t row = 0; row < header.words; ++row) {
    ReadBinaryRow(reader, rows.AddRow(), what);
    if (!words.kept(row)) rows.DropLastRow();
  }
  return std::move(rows).Finish();
}

Subwords ReadBuckets(ByteReader& reader, Header header) {
  BucketIndex index{{header.min_ngram, header.max_ngram, header.buckets}};
  MatrixBuilder rows(header.dim);
  Matrix row(1, header.dim);
  for (std::int32_t bucket = 0; bucket < header.buckets; ++bucket) {
    ReadBinaryRow(reader, row.row(0), "the n-gram matrix");
    if (std::ranges::all_of(row.row(0), [](float value) { return value == 0; })) continue;
    index.buckets.push_back(bucket);
    std::ranges::copy(row.row(0), rows.AddRow().begin());
  }
  return {std::move(index), std::move(rows).Finish()};
}

Settings SettingsIn(Header header) {
  const std::string family = header.max_ngram > 0 && header.buckets > 0 ? "fasttext-" : "";
  return {{"method", family + (header.model == kCbow ? "cbow" : "skipgram")},
          {"loss", header.loss == kHierarchical ? "hierarchical" : "negative"},
          {"dim", std::int64_t{header.dim}},
          {"window", std::int64_t{header.window}},
          {"epochs", std::int64_t{header.epochs}},
          {"min_count", std::int64_t{header.min_count}},
          {"negative", std::int64_t{header.negative}},
          {"sample", double{header.sample}}};
}

Header HeaderOf(const Model& model) {
  const auto whole = [&](const char* name, std::int32_t otherwise) {
    return ParseNumber<std::int32_t>(model.setting(name)).value_or(otherwise);
  };
  const NgramRule rule = model.subwords ? model.subwords->index.rule : NgramRule{};
  const auto words = static_cast<std::int32_t>(model.vocabulary.size());
  const std::vector<std::uint64_t>& counts = model.vocabulary.counts();
  return {.magic = kFastTextMagic,
          .version = kVersion,
          .dim = static_cast<std::int32_t>(model.dim()),
          .window = whole("window", 5),
          .epochs = whole("epochs", 5),
          .min_count = whole("min_count", 1),
          .negative = whole("negative", 5),
          .word_ngrams = 1,
          .loss = model.setting("loss") == "hierarchical" ? kHierarchical : kNegative,
          .model = model.setting("method").ends_with("cbow") ? kCbow : kSkipGram,
          .buckets = static_cast<std::int32_t>(rule.buckets),
          .min_ngram = rule.shortest,
          .max_ngram = rule.longest,
          .rate_updates = 100,
          .sample = ParseNumber<double>(model.setting("sample")).value_or(1e-4),
          .entries = words,
          .words = words,
          .labels = 0,
          .tokens = std::max<std::int64_t>(words, std::reduce(counts.begin(), counts.end())),
          .pruned = -1};
}

template <class Plain>
void WritePlain(OutputFile& file, const Plain& value) {
  file.Write(std::as_bytes(std::span(&value, 1)));
}

}  // namespace

Model ReadFastText(ByteReader& reader, ModelParts parts) {
  const auto header = reader.Read<Header>("the header");
  CheckHeader(reader, header);
  Model model{.settings = SettingsIn(header)};
  WordSieve words;
  // Labels follow the words, and have no rows. Any text with "__label__" in it gives some.
  for (std::int32_t row = 0; row < header.entries; ++row) {
    const std::string word(reader.Until({"\0", 1}).value_or(""));
    const auto entry = reader.Read<WordEntry>("the list of words");
    if (row < header.words) words.Add(word, std::max<std::int64_t>(0, +entry.count));
  }
  words.Finish(model, reader.name());
  if (header.labels > 0) {
    model.notes.push_back(fmt::format("{}: skipped {} label(s), which have no vectors",
                                      reader.name(), +header.labels));
  }
  ReadMatrixHeader(reader, std::int64_t{header.words} + header.buckets, header.dim);
  model.vectors = ReadRows(reader, header, words, "the word matrix");
  Subwords subwords = ReadBuckets(reader, header);
  ReadMatrixHeader(reader, header.words, header.dim);
  Matrix context_vectors = ReadRows(reader, header, words, "the output matrix");
  if (parts == ModelParts::kAll) model.context_vectors = std::move(context_vectors);
  if (header.max_ngram <= 0 || header.buckets == 0) return model;

  model.word_rows = Matrix::CopyOf(model.vectors.view());
  for (WordId id = 0; id < model.vocabulary.size(); ++id) {
    const std::string_view word = model.vocabulary.word(id);
    if (word != kEndOfLine) subwords.Compose(word, model.word_rows.row(id), model.vectors.row(id));
  }
  if (parts >= ModelParts::kSubwords) model.subwords = std::move(subwords);
  return model;
}

void WriteFastText(const Model& model, OutputFile& file) {
  const Header header = HeaderOf(model);
  const Vocabulary& vocabulary = model.vocabulary;
  WritePlain(file, header);
  for (WordId id = 0; id < vocabulary.size(); ++id) {
    file.Write(std::string(vocabulary.word(id)) + '\0');
    // gensim fails on a count of 0.
    WritePlain(file,
               WordEntry{std::max<std::int64_t>(1, std::int64_t(vocabulary.counts()[id])), 0});
  }

  const Matrix zeros(1, model.dim());
  WritePlain(file, MatrixHeader{0, std::int64_t{header.words} + header.buckets, header.dim});
  for (WordId id = 0; id < vocabulary.size(); ++id) {
    const bool composed = model.subwords && vocabulary.word(id) != kEndOfLine;
    file.Write(std::as_bytes((composed ? model.word_rows : model.vectors).row(id)));
  }
  for (std::int32_t bucket = 0; bucket < header.buckets; ++bucket) {
    const auto row = model.subwords->index.RowOf(bucket);
    file.Write(std::as_bytes(row ? model.subwords->vectors.row(*row) : zeros.row(0)));
  }

  WritePlain(file, MatrixHeader{0, header.words, header.dim});
  for (WordId id = 0; id < vocabulary.size(); ++id) {
    const bool has_context = model.context_vectors.rows() > 0;
    file.Write(std::as_bytes(has_context ? model.context_vectors.row(id) : zeros.row(0)));
  }
}

}  // namespace wordshard
