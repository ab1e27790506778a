#include "wordshard/model/queries.h"

#include <algorithm>
#include <cmath>

#include "wordshard/base/copy.h"
#include "wordshard/kernels/rows.h"
#include "wordshard/text/spelling.h"

namespace wordshard {
namespace {

float Length(const Matrix& vector) {
  return std::sqrt(DotRows(vector.view().data(), vector.view().data(), vector.view().stride()));
}

Matrix Direction(const Model& model, std::string_view word) {
  Matrix vector = RequiredVector(model, word);
  if (Length(vector) == 0) {
    throw NoVector("'{}' has a vector of zeros, which is near to nothing.", word);
  }
  NormalizeRows(vector.view());
  return vector;
}

}  // namespace

std::string SuggestedForm(std::string_view word) { return Spell(word, {.lowercase = true}); }

Matrix RequiredVector(const Model& model, std::string_view word) {
  Matrix vector = model.VectorOf(word);
  if (vector.rows() > 0) return vector;
  const std::string suggested = SuggestedForm(word);
  throw NoVector("'{}' has no vector: it is not in the vocabulary{}{}.", word,
                 model.subwords ? ", and none of its n-grams is" : "",
                 model.Find(suggested) ? fmt::format(", though '{}' is", suggested) : "");
}

float Similarity(const Model& model, std::string_view a, std::string_view b) {
  const Matrix first = Direction(model, a);
  const Matrix second = Direction(model, b);
  return std::clamp(DotRows(first.view().data(), second.view().data(), first.view().stride()),
                    -1.0F, 1.0F);
}

Query Query::Near(const Model& model, std::string_view word) {
  Query query;
  query.Aim(Direction(model, word).view());
  query.Exclude(model, word);
  return query;
}

Query Query::Near(const Model& model, std::span<const float> vector) {
  if (vector.size() != model.dim()) {
    throw Error("the vector has {} numbers, and the model's have {}.", vector.size(), model.dim());
  }
  Matrix direction(1, vector.size());
  CopyRange(vector, direction.row(0).begin());
  const float length = Length(direction);
  if (!std::isfinite(length)) throw Error("the vector's length is not a finite number.");
  if (length == 0) throw Error("a vector of zeros is near to nothing.");
  NormalizeRows(direction.view());
  Query query;
  query.Aim(direction.view());
  return query;
}

Query Query::Analogy(const Model& model, std::string_view a, std::string_view b, std::string_view c,
                     AnalogyRule rule) {
  Query query;
  // 3CosAdd is a product with one vector, b - a + c.
  Matrix target(1, model.dim());
  for (const auto& [word, sign] : {std::pair(a, -1.0F), {b, 1.0F}, {c, 1.0F}}) {
    const Matrix direction = Direction(model, word);
    query.Exclude(model, word);
    if (rule == AnalogyRule::kMultiply) query.Aim(direction.view());
    AddScaledRow(sign, direction.view().data(), target.view().data(), target.view().stride());
  }
  if (rule == AnalogyRule::kMultiply) return query;
  query.length_ = Length(target);
  NormalizeRows(target.view());
  query.Aim(target.view());
  return query;
}

void Query::Aim(ConstMatrixView direction) {
  directions_.emplace_back(direction.row(0).begin(), direction.row(0).end());
}

void Query::Exclude(const Model& model, std::string_view word) {
  if (const auto row = model.Find(word)) excluded_.push_back(*row);
}

bool Query::Excludes(WordId row) const { return std::ranges::count(excluded_, row) > 0; }

Ranking Query::AnswerByProduct(const VectorSearch& search, std::size_t count) const {
  Matrix given(directions_.size(), directions_[0].size());
  for (std::size_t i = 0; i < given.rows(); ++i) {
    CopyRange(directions_[i], given.row(i).begin());
  }
  const auto score = [&](WordId row) {
    const auto cosine = [&](std::size_t i) { return search.Cosine(given.row(i).data(), row); };
    return AnalogyScore(AnalogyRule::kMultiply, cosine(0), cosine(1), cosine(2));
  };
  return search.Best(score, count, [&](WordId row) { return Excludes(row); });
}

std::vector<Ranking> Query::Answer(std::span<const Query> queries, const VectorSearch& search,
                                   std::size_t count) {
  std::vector<Ranking> answers(queries.size());
  std::vector<std::size_t> together;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    if (queries[i].directions_.size() == 1) {
      together.push_back(i);
    } else {
      answers[i] = queries[i].AnswerByProduct(search, count);
    }
  }
  if (together.empty()) return answers;
  Matrix directions(together.size(), queries[0].directions_[0].size());
  for (std::size_t i = 0; i < together.size(); ++i) {
    CopyRange(queries[together[i]].directions_[0], directions.row(i).begin());
  }
  std::vector<Ranking> nearest =
      search.Nearest(directions.view(), count,
                     [&](std::size_t i, WordId row) { return queries[together[i]].Excludes(row); });
  for (std::size_t i = 0; i < together.size(); ++i) {
    for (Neighbor& neighbor : nearest[i]) neighbor.score *= queries[together[i]].length_;
    answers[together[i]] = std::move(nearest[i]);
  }
  return answers;
}

}  // namespace wordshard
