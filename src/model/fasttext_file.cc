// fastText's .bin files.
#include <algorithm>
#include <numeric>

#include "model/peer_formats.h"
#include "wordshard/base/copy.h"
#include "wordshard/methods/fasttext_arguments.h"

namespace wordshard {
namespace {

constexpr std::int32_t kVersion = 12;
constexpr std::string_view kEndOfLine = "</s>";  // fastText gives this word no n-grams.

struct Preamble {
  std::int32_t magic, version;
  FastTextArguments arguments;
};
static_assert(sizeof(Preamble) == 8 + sizeof(FastTextArguments));

#pragma pack(push, 1)
struct DictionaryHeader {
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

void CheckHeader(const ByteReader& reader, const Preamble& preamble, DictionaryHeader header) {
  const auto refuse = [&](const std::string& cause) {
    throw reader.Fault(0, cause, "Export its word vectors as a .vec file, and use that.");
  };
  const FastTextArguments& arguments = preamble.arguments;
  if (preamble.version > kVersion) refuse(fmt::format("its version is {}", preamble.version));
  if (arguments.model == FastTextArguments::kSupervised) refuse("it is a supervised model");
  if (header.pruned >= 0) refuse("it is a quantised model");
  if (arguments.dim < 1 || arguments.dim > kMostDimensions || header.words < 1 ||
      header.labels < 0 || header.entries != std::int64_t{header.words} + header.labels ||
      arguments.buckets < 0) {
    throw reader.Fault(0, "its header is damaged");
  }
  reader.CheckRoomFor(4.0 * arguments.dim * (1.0 * header.words + arguments.buckets),
                      fmt::format("{} words and {} buckets of {} values", +header.words,
                                  arguments.buckets, arguments.dim));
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

Matrix ReadRows(ByteReader& reader, std::int32_t dim, const WordSieve& words,
                std::string_view what) {
  MatrixBuilder rows(dim);
  for (std::size_t row = 0; row < words.rows(); ++row) {
    ReadBinaryRow(reader, rows.AddRow(), what);
    if (!words.kept(row)) rows.DropLastRow();
  }
  return std::move(rows).Finish();
}

Subwords ReadBuckets(ByteReader& reader, const FastTextArguments& arguments) {
  BucketIndex index{{arguments.min_ngram, arguments.max_ngram, arguments.buckets}};
  MatrixBuilder rows(arguments.dim);
  Matrix row(1, arguments.dim);
  for (std::int32_t bucket = 0; bucket < arguments.buckets; ++bucket) {
    ReadBinaryRow(reader, row.row(0), "the n-gram matrix");
    if (std::ranges::all_of(row.row(0), [](float value) { return value == 0; })) continue;
    index.buckets.push_back(bucket);
    CopyRange(row.row(0), rows.AddRow().begin());
  }
  return {std::move(index), std::move(rows).Finish()};
}

FastTextArguments ArgumentsOf(const Model& model) {
  const NgramRule rule = model.subwords ? model.subwords->index.rule : NgramRule{};
  FastTextArguments arguments = FastTextArguments::From(model.settings);
  arguments.dim = static_cast<std::int32_t>(model.dim());
  arguments.buckets = static_cast<std::int32_t>(rule.buckets);
  arguments.min_ngram = rule.shortest;
  arguments.max_ngram = rule.longest;
  return arguments;
}

DictionaryHeader HeaderOf(const Vocabulary& vocabulary) {
  const auto words = static_cast<std::int32_t>(vocabulary.size());
  const std::vector<std::uint64_t>& counts = vocabulary.counts();
  return {.entries = words,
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

Model ReadFastText(ByteReader& reader, ModelParts parts, std::size_t max_words) {
  const auto preamble = reader.Read<Preamble>("the header");
  const auto header = reader.Read<DictionaryHeader>("the header");
  CheckHeader(reader, preamble, header);
  const FastTextArguments& arguments = preamble.arguments;
  Model model{.settings = arguments.AsSettings()};
  WordSieve words(max_words);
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
  ReadMatrixHeader(reader, std::int64_t{header.words} + arguments.buckets, arguments.dim);
  model.vectors = ReadRows(reader, arguments.dim, words, "the word matrix");
  Subwords subwords = ReadBuckets(reader, arguments);
  ReadMatrixHeader(reader, header.words, arguments.dim);
  Matrix context_vectors = ReadRows(reader, arguments.dim, words, "the output matrix");
  if (parts == ModelParts::kAll) model.context_vectors = std::move(context_vectors);
  if (!arguments.has_ngrams()) return model;

  model.word_rows = Matrix::CopyOf(model.vectors.view());
  for (WordId id = 0; id < model.vocabulary.size(); ++id) {
    const std::string_view word = model.vocabulary.word(id);
    if (word != kEndOfLine) subwords.Compose(word, model.word_rows.row(id), model.vectors.row(id));
  }
  if (parts >= ModelParts::kSubwords) model.subwords = std::move(subwords);
  return model;
}

void WriteFastText(const Model& model, OutputFile& file) {
  const Vocabulary& vocabulary = model.vocabulary;
  const FastTextArguments arguments = ArgumentsOf(model);
  const DictionaryHeader header = HeaderOf(vocabulary);
  WritePlain(file, Preamble{kFastTextMagic, kVersion, arguments});
  WritePlain(file, header);
  for (WordId id = 0; id < vocabulary.size(); ++id) {
    file.Write(std::string(vocabulary.word(id)) + '\0');
    // gensim fails on a count of 0.
    WritePlain(file,
               WordEntry{std::max<std::int64_t>(1, std::int64_t(vocabulary.counts()[id])), 0});
  }

  const Matrix zeros(1, model.dim());
  WritePlain(file, MatrixHeader{0, std::int64_t{header.words} + arguments.buckets, arguments.dim});
  for (WordId id = 0; id < vocabulary.size(); ++id) {
    const bool composed = model.subwords && vocabulary.word(id) != kEndOfLine;
    file.Write(std::as_bytes((composed ? model.word_rows : model.vectors).row(id)));
  }
  for (std::int32_t bucket = 0; bucket < arguments.buckets; ++bucket) {
    const auto row = model.subwords->index.RowOf(bucket);
    file.Write(std::as_bytes(row ? model.subwords->vectors.row(*row) : zeros.row(0)));
  }

  WritePlain(file, MatrixHeader{0, header.words, arguments.dim});
  for (WordId id = 0; id < vocabulary.size(); ++id) {
    const bool has_context = model.context_vectors.rows() > 0;
    file.Write(std::as_bytes(has_context ? model.context_vectors.row(id) : zeros.row(0)));
  }
}

}  // namespace wordshard
