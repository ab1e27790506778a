// The words that several models have in common, and where each model keeps them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "wordshard/base/matrix.h"
#include "wordshard/model/model.h"

namespace wordshard {

struct NamedModel {
  std::string name;  // For messages.
  const Model* model = nullptr;
};

void CheckSameDimension(const NamedModel& a, const NamedModel& b);
[[nodiscard]] Matrix RowsOf(ConstMatrixView matrix, std::span<const WordId> rows);

// A word's id is its place among the shared words, which keep the first model's order. A word
// whose vector is all zeros counts as missing. The models must outlive this.
class SharedWords {
 public:
  // Throws if the dimensions differ, or if there are too few words to fix a rotation.
  explicit SharedWords(std::span<const NamedModel> models);

  [[nodiscard]] std::size_t size() const { return rows_[0].size(); }
  [[nodiscard]] std::string_view word(WordId id) const;
  // How many words only some of the models have.
  [[nodiscard]] std::size_t left_out() const { return left_out_; }
  // The ids of words as a user typed them, each once. Throws if one is not shared.
  [[nodiscard]] std::vector<WordId> Find(std::span<const std::string> typed) const;

  [[nodiscard]] const Model& model(std::size_t index) const { return *models_[index].model; }
  [[nodiscard]] std::span<const WordId> RowsIn(std::size_t index) const { return rows_[index]; }
  [[nodiscard]] Matrix VectorsIn(std::size_t index) const;

 private:
  std::vector<NamedModel> models_;
  std::vector<std::vector<WordId>> rows_;
  std::size_t left_out_ = 0;
};

}  // namespace wordshard
