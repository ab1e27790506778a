// What users ask of a model, from the commands and from Python alike.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordshard/base/error.h"
#include "wordshard/kernels/analogy_search.h"
#include "wordshard/model/model.h"
#include "wordshard/model/search.h"

namespace wordshard {

// A word has no vector, or only one of zeros.
class NoVector : public Error {
 public:
  using Error::Error;
};

// Model::VectorOf, which throws NoVector in place of giving no rows.
[[nodiscard]] Matrix RequiredVector(const Model& model, std::string_view word);
// The form of an unknown word that the message offers, if the model has it.
[[nodiscard]] std::string SuggestedForm(std::string_view word);
[[nodiscard]] float Similarity(const Model& model, std::string_view a, std::string_view b);

// A question whose answer is a Ranking, without the words that it names.
class Query {
 public:
  [[nodiscard]] static Query Near(const Model& model, std::string_view word);
  [[nodiscard]] static Query Near(const Model& model, std::span<const float> vector);
  // "a is to b as c is to x".
  [[nodiscard]] static Query Analogy(const Model& model, std::string_view a, std::string_view b,
                                     std::string_view c, AnalogyRule rule);

  // `search` is of the model's vectors. Many at once cost far less than one at a time.
  [[nodiscard]] static std::vector<Ranking> Answer(std::span<const Query> queries,
                                                   const VectorSearch& search, std::size_t count);

 private:
  void Aim(ConstMatrixView direction);
  void Exclude(const Model& model, std::string_view word);
  [[nodiscard]] bool Excludes(WordId row) const;
  [[nodiscard]] Ranking AnswerByProduct(const VectorSearch& search, std::size_t count) const;

  std::vector<std::vector<float>> directions_;  // One unit vector, or three for 3CosMul.
  float length_ = 1;                            // Turns a cosine into the score.
  std::vector<WordId> excluded_;
};

}  // namespace wordshard
