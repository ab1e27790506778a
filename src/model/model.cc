#include "wordshard/model/model.h"

#include <algorithm>

#include "model/hdf5_words.h"
#include "wordshard/text/spelling.h"

namespace wordshard {

std::string Model::setting(const std::string& name) const {
  return settings.contains(name) ? ToString(settings.at(name)) : "";
}

TextRules Model::rules() const { return TextRules::SpellingIn(settings); }

std::string Model::Spelling(std::string_view word) const {
  std::string spelt = Spell(word, rules());
  std::ranges::replace(spelt, ' ', '_');
  return spelt;
}

std::optional<WordId> Model::Find(std::string_view word) const {
  if (const auto id = vocabulary.Find(word)) return id;
  if (const auto id = vocabulary.Find(Spell(word, rules()))) return id;
  return vocabulary.Find(Spelling(word));
}

Matrix Model::VectorOf(std::string_view word) const {
  if (const auto id = Find(word)) return Matrix::CopyOf(vectors.view().Slice(*id, 1));
  Matrix vector(1, dim());
  if (!Compose(word, vector.row(0))) return {};
  return vector;
}

bool Model::Compose(std::string_view word, std::span<float> vector) const {
  return subwords && subwords->Compose(Spelling(word), {}, vector) > 0;
}

Model Model::Copy(ModelParts parts) const {
  Model copy{
      .vocabulary = vocabulary, .vectors = Matrix::CopyOf(vectors.view()), .settings = settings};
  if (parts >= ModelParts::kSubwords && subwords) {
    copy.subwords = {subwords->index, Matrix::CopyOf(subwords->vectors.view())};
  }
  if (parts < ModelParts::kAll) return copy;
  copy.word_rows = Matrix::CopyOf(word_rows.view());
  copy.context_vectors = Matrix::CopyOf(context_vectors.view());
  return copy;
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

Model Model::Read(const Hdf5File& file, ModelParts parts, std::size_t max_words, int threads) {
  Model model;
  const Hdf5Words words(file, max_words, threads, model);
  words.ReadMatrices(parts, model);
  return model;
}

}  // namespace wordshard
