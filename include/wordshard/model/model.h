// Word vectors in memory, whichever program made them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordshard/base/matrix.h"
#include "wordshard/base/settings.h"
#include "wordshard/model/subwords.h"
#include "wordshard/store/hdf5_file.h"
#include "wordshard/text/text_rules.h"
#include "wordshard/text/vocabulary.h"

namespace wordshard {

// How much of a file to load. Each takes in those before it.
enum class ModelParts { kVectors, kSubwords, kAll };

struct Model {
  Vocabulary vocabulary;
  Matrix vectors;
  std::optional<Subwords> subwords;
  // These two have no rows where the file lacks them.
  Matrix word_rows;  // The trained rows, where `vectors` is made from more than those.
  Matrix context_vectors;
  Settings settings;
  std::vector<std::string> notes;  // What reading its file skipped or assumed.

  [[nodiscard]] std::size_t dim() const { return vectors.columns(); }
  // Empty if the model does not record it.
  [[nodiscard]] std::string setting(const std::string& name) const;
  // Those that spell a word.
  [[nodiscard]] TextRules rules() const;

  // As the text rules would write the word in the corpus, with _ for a space.
  [[nodiscard]] std::string Spelling(std::string_view word) const;
  // The word as it is typed, or else as the model's text rules would spell it, with _ for
  // a space.
  [[nodiscard]] std::optional<WordId> Find(std::string_view word) const;
  // One row: the word's own vector, or one made from its n-grams. No rows if it has neither.
  [[nodiscard]] Matrix VectorOf(std::string_view word) const;
  // Sets `vector`, a row of a Matrix, from an unknown word's n-grams; false if none has a row.
  bool Compose(std::string_view word, std::span<float> vector) const;

  [[nodiscard]] Model Copy(ModelParts parts) const;

  void Write(Hdf5File& file) const;
  // `max_words` is 0 for all.
  [[nodiscard]] static Model Read(const Hdf5File& file, ModelParts parts, std::size_t max_words = 0,
                                  int threads = 1);
};

}  // namespace wordshard
