#include "wordshard/model/model.h"

#include "wordshard/base/error.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

Matrix ReadRowForEachWord(const Hdf5File& file, const std::string& name, const Model& model) {
  Matrix matrix = file.ReadMatrix(name);
  const auto fail = [&](const std::string& cause) {
    throw InputError({.file = file.path(), .cause = fmt::format("/{} {}", name, cause)});
  };
  if (matrix.rows() != model.vocabulary.size()) {
    fail(fmt::format("has {} rows for {} words", matrix.rows(), model.vocabulary.size()));
  }
  if (matrix.rows() == 0 || matrix.columns() == 0) fail("is empty");
  if (model.dim() > 0 && matrix.columns() != model.dim()) fail("is not as wide as /vectors");
  if (!AllFinite(matrix.view())) fail("holds a value that is not a finite number");
  return matrix;
}

}  // namespace

std::string Model::setting(const std::string& name) const {
  return settings.contains(name) ? ToString(settings.at(name)) : "";
}

TextRules Model::rules() const { return TextRules::SpellingIn(settings); }

std::optional<WordId> Model::Find(std::string_view word) const {
  if (const auto id = vocabulary.Find(word)) return id;
  return vocabulary.Find(Normalize(word, rules().lowercase));
}

Matrix Model::VectorOf(std::string_view word) const {
  if (const auto id = Find(word)) return Matrix::CopyOf(vectors.view().Slice(*id, 1));
  Matrix vector(1, dim());
  if (!subwords || subwords->Compose(Normalize(word, rules().lowercase), {}, vector.row(0)) == 0) {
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
  Model model{.vocabulary = Vocabulary::Read(file), .settings = file.ReadAttributes()};
  model.vectors = ReadRowForEachWord(file, "vectors", model);
  if (parts >= ModelParts::kSubwords && file.Has("subwords")) {
    model.subwords = Subwords::Read(file);
    const ConstMatrixView rows = model.subwords->vectors.view();
    if (rows.columns() != model.dim() || !AllFinite(rows)) {
      throw InputError({.file = file.path(), .cause = "/subwords/vectors is damaged"});
    }
  }
  if (parts < ModelParts::kAll) return model;
  if (model.subwords || file.Has("word_rows")) {
    model.word_rows = ReadRowForEachWord(file, "word_rows", model);
  }
  if (file.Has("context_vectors")) {
    model.context_vectors = ReadRowForEachWord(file, "context_vectors", model);
  }
  return model;
}

}  // namespace wordshard
