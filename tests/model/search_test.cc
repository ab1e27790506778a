#include "wordshard/model/search.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "support/matrices.h"
#include "support/targets.h"
#include "wordshard/kernels/rows.h"

namespace wordshard {
namespace {

std::vector<bool> FirstPasses() {
  return MultipliesBytesFast() ? std::vector{false, true} : std::vector{false};
}

// Scores every row, and sorts them.
void ExpectExact(const Matrix& rows, Matrix queries, std::size_t count, int threads) {
  NormalizeRows(queries.view());
  const auto excluded = [](std::size_t query, WordId row) { return (query + row) % 7 == 0; };
  for (const bool in_bytes : FirstPasses()) {
    const VectorSearch search(rows.view(), threads, in_bytes);
    const std::vector<Ranking> found = search.Nearest(queries.view(), count, excluded);
    for (std::size_t query = 0; query < queries.rows(); ++query) {
      Ranking all;
      for (WordId row = 0; row < rows.rows(); ++row) {
        if (excluded(query, row)) continue;
        all.push_back({row, search.Cosine(queries.row(query).data(), row)});
      }
      std::ranges::stable_sort(all, std::greater(), &Neighbor::score);
      ASSERT_EQ(found[query].size(), std::min(count, all.size()));
      for (std::size_t i = 0; i < found[query].size(); ++i) {
        ASSERT_EQ(found[query][i].row, all[i].row) << "query " << query << ", bytes " << in_bytes;
      }
      const std::span<const float> best = rows.row(all[0].row);
      const double length = std::max(1e-30, std::sqrt(PlainDot(best, best)));
      EXPECT_NEAR(found[query][0].score, PlainDot(best, queries.row(query)) / length, 1e-5);
    }
  }
}

TEST(VectorSearch, FindsWhatSortingAllRowsFinds) {
  Rng rng({1});
  OnEveryTarget([&] {
    for (const std::size_t dim : {1, 2, 17, 300}) {
      ExpectExact(RandomMatrix(2100, dim, rng), RandomMatrix(dim % 3 + 1, dim, rng), 10, 3);
    }
  });
  ExpectExact(RandomMatrix(40, 20, rng), RandomMatrix(530, 20, rng), 3, 1);
  ExpectExact(RandomMatrix(1500, 20, rng), RandomMatrix(2, 20, rng), 2000, 2);
}

TEST(VectorSearch, TellsApartRowsThatRoundToTheSameBytes) {
  Rng rng({2});
  Matrix rows = RandomMatrix(3000, 50, rng, 0.01F);
  for (std::size_t i = 0; i < rows.rows(); ++i) rows.row(i)[i % 2] = 2;
  ExpectExact(rows, Matrix::CopyOf(rows.view().Slice(0, 20)), 5, 2);
  ExpectExact(rows, RandomMatrix(20, 50, rng), 5, 2);
}

TEST(VectorSearch, TakesCopiesZerosAndAnyLengths) {
  Rng rng({3});
  Matrix rows = RandomMatrix(2500, 8, rng);
  for (std::size_t i = 10; i < rows.rows(); ++i) {
    const float scale = i % 11 == 0 ? 0 : std::ldexp(1.0F, static_cast<int>(i % 60) - 30);
    std::ranges::transform(rows.row(i % 10), rows.row(i).begin(),
                           [&](float value) { return value * scale; });
  }
  ExpectExact(rows, RandomMatrix(5, 8, rng), 1200, 2);
}

}  // namespace
}  // namespace wordshard
