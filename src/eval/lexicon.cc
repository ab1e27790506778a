#include "wordshard/eval/lexicon.h"

#include <algorithm>

#include "wordshard/base/parallel.h"
#include "wordshard/kernels/products.h"
#include "wordshard/kernels/rows.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

// Keeps the best of the candidates that it is offered. A tie goes to the earlier row.
class BestRows {
 public:
  explicit BestRows(std::size_t count) : count_(count) {}

  [[nodiscard]] bool Wants(float score) const {
    return heap_.size() < count_ || score > heap_.front().score;
  }
  void Add(Neighbor candidate) {
    heap_.push_back(candidate);
    std::ranges::push_heap(heap_, Better);
    if (heap_.size() <= count_) return;
    std::ranges::pop_heap(heap_, Better);
    heap_.pop_back();
  }
  [[nodiscard]] std::vector<Neighbor> Sorted() && {
    std::ranges::sort_heap(heap_, Better);
    return std::move(heap_);
  }

 private:
  static bool Better(Neighbor a, Neighbor b) {
    return a.score != b.score ? a.score > b.score : a.row < b.row;
  }
  std::size_t count_;
  std::vector<Neighbor> heap_;
};

// Lower-casing keeps "Maße" from "Masse". A model whose own case was folded has lost that already.
TextRules CaselessRules(TextRules rules) {
  if (rules.edition == 1 && !rules.lowercase) rules = {};
  rules.lowercase = true;
  return rules;
}

}  // namespace

Lexicon::Lexicon(Model model, CaseRule case_rule)
    : model_(std::move(model)), case_rule_(case_rule), caseless_(CaselessRules(model_.rules())) {
  NormalizeRows(model_.vectors.view());
  for (WordId row = 0; row < model_.vocabulary.size(); ++row) {
    const WordId folded = folded_words_.Intern(Spell(model_.vocabulary.word(row), caseless_));
    if (folded == first_rows_.size()) first_rows_.push_back(row);
    canonical_.push_back(first_rows_[folded]);
  }
}

std::optional<WordId> Lexicon::FindFolded(std::string_view word) const {
  std::string spelt = Spell(word, caseless_);
  if (const auto found = folded_words_.Find(spelt)) return found;
  std::ranges::replace(spelt, ' ', '_');
  if (const auto found = folded_words_.Find(spelt)) return found;
  // A file that records no rules may have been made by folding, as "strasse".
  return model_.settings.contains("tokenize") ? std::nullopt
                                              : folded_words_.Find(Normalize(spelt, true));
}

std::optional<WordId> Lexicon::Find(std::string_view word) const {
  if (case_rule_ == CaseRule::kExact) return model_.Find(word);
  const auto folded = FindFolded(word);
  return folded ? std::optional(first_rows_[*folded]) : std::nullopt;
}

WordId Lexicon::Canonical(WordId row) const {
  return case_rule_ == CaseRule::kExact ? row : canonical_[row];
}

bool Lexicon::MissesByCase(std::string_view word) const { return !Find(word) && FindFolded(word); }

bool Lexicon::Lookup(std::string_view word, std::span<float> vector) const {
  if (const auto row = Find(word)) {
    std::ranges::copy(vectors().row(*row), vector.begin());
    return true;
  }
  const Matrix composed = model_.VectorOf(word);
  if (composed.rows() == 0) return false;
  std::ranges::copy(composed.row(0), vector.begin());
  NormalizeRows({vector.data(), 1, vector.size()});
  return true;
}

std::vector<std::vector<Neighbor>> Lexicon::Nearest(ConstMatrixView queries,
                                                    std::span<const std::optional<WordId>> excluded,
                                                    std::size_t count, int threads) const {
  constexpr std::size_t kQueriesAtOnce = 256;
  constexpr std::size_t kRowsAtOnce = 1024;
  std::vector<std::vector<Neighbor>> nearest(queries.rows());
  ParallelBatches(threads, queries.rows(), kQueriesAtOnce, [&](Interval batch, int /*thread*/) {
    std::vector best(batch.size(), BestRows(count));
    Matrix buffer(batch.size(), kRowsAtOnce);
    for (std::size_t first = 0; first < vectors().rows(); first += kRowsAtOnce) {
      const auto candidates =
          vectors().Slice(first, std::min(kRowsAtOnce, vectors().rows() - first));
      const MatrixView cosines(buffer.view().data(), batch.size(), candidates.rows());
      Multiply(queries.Slice(batch.begin, batch.size()), Form::kPlain, candidates,
               Form::kTransposed, cosines);
      for (std::size_t query = 0; query < batch.size(); ++query) {
        auto row = static_cast<WordId>(first);
        for (const float cosine : cosines.row(query)) {
          if (best[query].Wants(cosine) && Canonical(row) != excluded[batch.begin + query]) {
            best[query].Add({row, cosine});
          }
          ++row;
        }
      }
    }
    for (std::size_t query = 0; query < batch.size(); ++query) {
      nearest[batch.begin + query] = std::move(best[query]).Sorted();
    }
  });
  return nearest;
}

std::vector<Neighbor> Lexicon::Complete(ConstMatrixView given,
                                        std::span<const std::optional<WordId>> excluded,
                                        AnalogyRule rule, std::size_t count) const {
  Matrix cosines(3, vectors().rows());
  Multiply(given, Form::kPlain, vectors(), Form::kTransposed, cosines.view());
  BestRows best(count);
  for (WordId row = 0; row < vectors().rows(); ++row) {
    const float score =
        AnalogyScore(rule, cosines.row(0)[row], cosines.row(1)[row], cosines.row(2)[row]);
    if (best.Wants(score) && std::ranges::count(excluded, Canonical(row)) == 0)
      best.Add({row, score});
  }
  return std::move(best).Sorted();
}

}  // namespace wordshard
