#include "wordshard/compare/shared_words.h"

#include <algorithm>
#include <set>

#include "wordshard/base/copy.h"
#include "wordshard/base/error.h"

namespace wordshard {
namespace {

std::optional<WordId> RowWithDirection(const Model& model, std::string_view word) {
  const auto row = model.vocabulary.Find(word);
  const auto is_zero = [](float value) { return value == 0; };
  return row && !std::ranges::all_of(model.vectors.row(*row), is_zero) ? row : std::nullopt;
}

}  // namespace

void CheckSameDimension(const NamedModel& a, const NamedModel& b) {
  if (a.model->dim() == b.model->dim()) return;
  throw Error("'{}' has {} dimensions and '{}' has {}. Train them with the same --dim.", a.name,
              a.model->dim(), b.name, b.model->dim());
}

Matrix RowsOf(ConstMatrixView matrix, std::span<const WordId> rows) {
  Matrix chosen(rows.size(), matrix.columns());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    CopyRange(matrix.row(rows[i]), chosen.row(i).begin());
  }
  return chosen;
}

SharedWords::SharedWords(std::span<const NamedModel> models)
    : models_(models.begin(), models.end()), rows_(models.size()) {
  WordTable all_words;
  for (const NamedModel& named : models) {
    CheckSameDimension(models[0], named);
    const Vocabulary& words = named.model->vocabulary;
    for (WordId row = 0; row < words.size(); ++row) all_words.Intern(words.word(row));
  }
  std::vector<WordId> found;
  for (WordId first_row = 0; first_row < model(0).vocabulary.size(); ++first_row) {
    found.clear();
    for (const NamedModel& named : models) {
      const auto row = RowWithDirection(*named.model, model(0).vocabulary.word(first_row));
      if (!row) break;
      found.push_back(*row);
    }
    if (found.size() < models.size()) continue;
    for (std::size_t i = 0; i < found.size(); ++i) rows_[i].push_back(found[i]);
  }
  left_out_ = all_words.size() - size();
  if (const std::size_t needed = std::max<std::size_t>(model(0).dim(), 2); size() < needed) {
    throw Error(
        "the models share only {} of their {} words, and {} dimensions need at least {}. Train "
        "them with the same text options, and on more text or with a smaller --dim.",
        size(), all_words.size(), model(0).dim(), needed);
  }
}

std::string_view SharedWords::word(WordId id) const {
  return model(0).vocabulary.word(rows_[0][id]);
}

std::vector<WordId> SharedWords::Find(std::span<const std::string> typed) const {
  std::vector<WordId> ids;
  std::set<WordId> seen;
  for (const std::string& text : typed) {
    const auto row = model(0).Find(text);
    const std::string_view spelt = row ? model(0).vocabulary.word(*row) : std::string_view(text);
    for (const NamedModel& named : models_) {
      if (!RowWithDirection(*named.model, spelt)) {
        throw Error("'{}' is not in '{}', so it cannot be compared.", text, named.name);
      }
    }
    const auto id =
        static_cast<WordId>(std::ranges::lower_bound(rows_[0], *row) - rows_[0].begin());
    if (seen.insert(id).second) ids.push_back(id);
  }
  return ids;
}

Matrix SharedWords::VectorsIn(std::size_t index) const {
  return RowsOf(model(index).vectors.view(), rows_[index]);
}

}  // namespace wordshard
