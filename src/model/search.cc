#include "wordshard/model/search.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "wordshard/base/parallel.h"
#include "wordshard/kernels/rows.h"

namespace wordshard {
namespace {

// Their products fill half of a core's second cache.
constexpr std::size_t kQueriesAtOnce = 512;
constexpr std::size_t kProductsAtOnce = std::size_t{1} << 17;
constexpr std::size_t kRowsForAThread = 1024;
constexpr std::size_t kMostColumnsInBytes = 1 << 16;  // More could overflow a sum.
constexpr float kInfinity = std::numeric_limits<float>::infinity();

bool Better(Neighbor a, Neighbor b) {
  return a.score != b.score ? a.score > b.score : a.row < b.row;
}

// Keeps the best of the rows that it is offered.
class BestRows {
 public:
  explicit BestRows(std::size_t count) : count_(count) {}

  [[nodiscard]] bool Wants(Neighbor offered) const {
    return heap_.size() < count_ || (count_ > 0 && Better(offered, heap_.front()));
  }
  // No lower score is wanted.
  [[nodiscard]] float bar() const {
    return heap_.size() < count_ ? -kInfinity : heap_.front().score;
  }
  void Add(Neighbor offered) {
    heap_.push_back(offered);
    std::ranges::push_heap(heap_, Better);
    if (heap_.size() <= count_) return;
    std::ranges::pop_heap(heap_, Better);
    heap_.pop_back();
  }
  void Add(const BestRows& other) {
    for (const Neighbor offered : other.heap_) {
      if (Wants(offered)) Add(offered);
    }
  }
  [[nodiscard]] Ranking Sorted() && {
    std::ranges::sort_heap(heap_, Better);
    return std::move(heap_);
  }

 private:
  std::size_t count_;
  Ranking heap_;
};

// Queries as the first pass sees them. With q and r rounded to within e and f, their cosine is
// within e + (1 + e) f of that of the roundings.
class RoundedQueries {
 public:
  RoundedQueries(ConstMatrixView queries, bool in_bytes)
      : bytes_(queries.padded().size()),
        terms_(2, queries.rows()),
        // More than sums of floats can lose.
        slack_(queries.rows(), 1e-5F + 2e-7F * static_cast<float>(queries.columns())) {
    std::ranges::fill(terms_.row(kSteps), 1);
    std::vector<std::uint8_t> row(queries.stride());
    for (std::size_t query = 0; in_bytes && query < queries.rows(); ++query) {
      const auto [step, error] = RoundToBytes(queries.row(query).data(), 1, row.data(), row.size());
      int sum = 0;
      for (std::size_t k = 0; k < row.size(); ++k) {
        bytes_[query * row.size() + k] = static_cast<std::int8_t>(row[k] - kByteOfZero);
        sum += row[k] - kByteOfZero;
      }
      terms_.row(kOffsets)[query] = static_cast<float>(kByteOfZero * sum);
      terms_.row(kSteps)[query] = step;
      slack_[query] += error;
      error_weight_ = std::max(error_weight_, 1 + error);
    }
  }

  [[nodiscard]] const std::int8_t* bytes() const { return bytes_.data(); }
  [[nodiscard]] float slack(std::size_t query) const { return slack_[query]; }
  [[nodiscard]] Screen Against(const Matrix& bars) const {
    return {terms_.row(kOffsets).data(), terms_.row(kSteps).data(), bars.row(0).data(),
            bars.view().stride(), error_weight_};
  }

 private:
  static constexpr std::size_t kOffsets = 0;
  static constexpr std::size_t kSteps = 1;

  std::vector<std::int8_t> bytes_;
  Matrix terms_;
  std::vector<float> slack_;
  float error_weight_ = 1;
};

// What one thread has found in its share of the rows.
struct Findings {
  Findings(std::size_t queries, std::size_t count, std::size_t rows_at_once)
      : best(queries, BestRows(count)), bars(1, queries), products(rows_at_once, queries) {
    std::ranges::fill(bars.view().padded(), kInfinity);
    std::ranges::fill(bars.row(0), -kInfinity);
  }
  std::vector<BestRows> best;
  Matrix bars;
  Matrix products;
};

}  // namespace

VectorSearch::VectorSearch(ConstMatrixView rows, int threads, bool in_bytes)
    : rows_(rows),
      threads_(static_cast<int>(std::min<std::size_t>(threads, 1 + rows.rows() / kRowsForAThread))),
      in_bytes_(in_bytes && rows.columns() <= kMostColumnsInBytes),
      inverse_lengths_(rows.rows()),
      roundings_(rows.rows()),
      bytes_(in_bytes_ ? rows.padded().size() : 0) {
  const std::size_t width = rows.stride();
  ParallelBatches(threads_, rows.rows(), 8 * kRowsForAThread, [&](Interval batch, int /*thread*/) {
    for (std::size_t i = batch.begin; i < batch.end; ++i) {
      const float* const row = rows.row(i).data();
      const float length = std::sqrt(DotRows(row, row, width));
      const float scale = inverse_lengths_[i] = length > 0 ? 1 / length : 0;
      roundings_[i] =
          in_bytes_ ? RoundToBytes(row, scale, &bytes_.view()[i * width], width) : Rounding{scale};
    }
  });
}

float VectorSearch::Cosine(const float* direction, WordId row) const {
  return DotRows(direction, rows_.row(row).data(), rows_.stride()) * inverse_lengths_[row];
}

std::vector<Ranking> VectorSearch::Nearest(ConstMatrixView queries, std::size_t count,
                                           const Excluded& excluded) const {
  std::vector<Ranking> nearest(queries.rows());
  if (count == 0 || rows_.rows() == 0) return nearest;
  for (std::size_t first = 0; first < queries.rows(); first += kQueriesAtOnce) {
    std::ranges::move(
        NearestAtOnce(queries.Slice(first, std::min(kQueriesAtOnce, queries.rows() - first)), count,
                      [&](std::size_t query, WordId row) { return excluded(first + query, row); }),
        &nearest[first]);
  }
  return nearest;
}

std::vector<Ranking> VectorSearch::NearestAtOnce(ConstMatrixView queries, std::size_t count,
                                                 const Excluded& excluded) const {
  const RoundedQueries rounded(queries, in_bytes_);
  const std::size_t at_once =
      std::min(kRowsForAThread, kProductsAtOnce / PaddedWidth(queries.rows()));
  std::vector<Findings> findings;
  findings.reserve(threads_);
  while (std::ssize(findings) < threads_) findings.emplace_back(queries.rows(), count, at_once);

  ParallelBatches(threads_, rows_.rows(), at_once, [&](Interval tile, int thread) {
    Findings& own = findings[thread];
    const Pass rescore = [&](std::size_t in_tile, std::size_t query) {
      const auto row = static_cast<WordId>(tile.begin + in_tile);
      const Neighbor offered = {row, Cosine(queries.row(query).data(), row)};
      if (!own.best[query].Wants(offered) || excluded(query, row)) return;
      own.best[query].Add(offered);
      own.bars.row(0)[query] = own.best[query].bar() - rounded.slack(query);
    };
    const std::span roundings = std::span(roundings_).subspan(tile.begin, tile.size());
    const MatrixView products = own.products.view().Slice(0, tile.size());
    if (!in_bytes_) {
      Multiply(rows_.Slice(tile.begin, tile.size()), Form::kPlain, queries, Form::kTransposed,
               products);
      return ScreenRows(products.data(), roundings, rounded.Against(own.bars), rescore);
    }
    auto* const sums = reinterpret_cast<std::int32_t*>(products.data());
    MultiplyBytes({&bytes_.view()[tile.begin * rows_.stride()], tile.size(), rows_.columns()},
                  {rounded.bytes(), queries.rows(), queries.columns()},
                  {sums, tile.size(), queries.rows()});
    ScreenRows(sums, roundings, rounded.Against(own.bars), rescore);
  });

  std::vector<Ranking> nearest(queries.rows());
  ParallelBatches(threads_, queries.rows(), kFloatsPerLine, [&](Interval batch, int /*thread*/) {
    for (std::size_t query = batch.begin; query < batch.end; ++query) {
      BestRows& best = findings[0].best[query];
      for (const Findings& other : std::span(findings).subspan(1)) best.Add(other.best[query]);
      nearest[query] = std::move(best).Sorted();
    }
  });
  return nearest;
}

Ranking VectorSearch::Best(const std::function<float(WordId)>& score, std::size_t count,
                           const std::function<bool(WordId)>& excluded) const {
  std::vector best(threads_, BestRows(count));
  ParallelBatches(threads_, rows_.rows(), kRowsForAThread, [&](Interval tile, int thread) {
    for (auto row = static_cast<WordId>(tile.begin); row < tile.end; ++row) {
      const Neighbor offered = {row, score(row)};
      if (best[thread].Wants(offered) && !excluded(row)) best[thread].Add(offered);
    }
  });
  for (const BestRows& other : std::span(best).subspan(1)) best[0].Add(other);
  return std::move(best[0]).Sorted();
}

}  // namespace wordshard
