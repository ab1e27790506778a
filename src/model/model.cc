#include "wordshard/model/model.h"

#include <algorithm>

#include "model/word_sieve.h"
#include "wordshard/base/error.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

Matrix ReadRowForEachWord(const Hdf5File& file, const std::string& name, const WordSieve& words,
                          const Model& model) {
  Matrix matrix = file.ReadMatrix(name);
  const auto fail = [&](const std::string& cause) {
    throw InputError({.file = file.path(), .cause = fmt::format("/{} {}", name, cause)});
  };
  if (matrix.rows() != words.rows()) {
    fail(fmt::format("has {} rows for {} words", matrix.rows(), words.rows()));
  }
  if (matrix.rows() == 0 || matrix.columns() == 0) fail("is empty");
  if (model.dim() > 0 && matrix.columns() != model.dim()) fail("is not as wide as /vectors");
  if (model.vocabulary.size() < matrix.rows()) {
    Matrix kept(model.vocabulary.size(), matrix.columns());
    for (std::size_t row = 0, done = 0; row < matrix.rows(); ++row) {
      if (words.kept(row)) std::ranges::copy(matrix.row(row), kept.row(done++).begin());
    }
    matrix = std::move(kept);
  }
  if (!AllFinite(matrix.view())) fail("holds a value that is not a finite number");
  return matrix;
}

std::string AsCorpusWord(std::string_view word, const TextRules& rules) {
  std::string spelt = Spell(word, rules);
  std::ranges::replace(spelt, ' ', '_');
  return spelt;
}

}  // namespace

std::string Model::setting(const std::string& name) const {
  return settings.contains(name) ? ToString(settings.at(name)) : "";
}

TextRules Model::rules() const { return TextRules::SpellingIn(settings); }

std::optional<WordId> Model::Find(std::string_view word) const {
  if (const auto id = vocabulary.Find(word)) return id;
  if (const auto id = vocabulary.Find(Spell(word, rules()))) return id;
  return vocabulary.Find(AsCorpusWord(word, rules()));
}

Matrix Model::VectorOf(std::string_view word) const {
  if (const auto id = Find(word)) return Matrix::CopyOf(vectors.view().Slice(*id, 1));
  Matrix vector(1, dim());
  if (!subwords || subwords->Compose(AsCorpusWord(word, rules()), {}, vector.row(0)) == 0) {
    return {};
  }
  return vector;
}

void Model::Write(Hdf5File& file) const {
  Settings attributes = file.ReadAttributes();  // The new file's versions win.
  attributes.insert(settings.begin(), settings.end());
  file.WriteAttributes(attributes);
  vocabulary.Write(file);
  file.WriteMatrix("vectors", vectors.view());
  if (word_rows.rows() > 0) file.WriteMatrix("word_rows", word_rows.view());
  if (context_vectors.rows() > 0) file.WriteMatrix("context_vectors", context_vectors.view());
  if (subwords) subwords->Write(file);
}

Model Model::Read(const Hdf5File& file, ModelParts parts) {
  if (const std::string kind = file.kind(); !kind.empty() && kind != "model") {
    throw InputError({.file = file.path(),
                      .cause = fmt::format("it is a {} file, not a model", kind),
                      .remedy = "Give the file that 'train --output' wrote."});
  }
  Model model{.settings = file.ReadAttributes()};
  WordSieve words;
  Vocabulary::ReadEach(file,
                       [&](std::string_view word, std::uint64_t count) { words.Add(word, count); });
  words.Finish(model, file.path());
  model.vectors = ReadRowForEachWord(file, "vectors", words, model);
  if (parts >= ModelParts::kSubwords && file.Has("subwords")) {
    model.subwords = Subwords::Read(file);
    const ConstMatrixView rows = model.subwords->vectors.view();
    if (rows.columns() != model.dim() || !AllFinite(rows)) {
      throw InputError({.file = file.path(), .cause = "/subwords/vectors is damaged"});
    }
  }
  if (parts < ModelParts::kAll) return model;
  if (model.subwords || file.Has("word_rows")) {
    model.word_rows = ReadRowForEachWord(file, "word_rows", words, model);
  }
  if (file.Has("context_vectors")) {
    model.context_vectors = ReadRowForEachWord(file, "context_vectors", words, model);
  }
  return model;
}

}  // namespace wordshard
