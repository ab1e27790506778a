#include "wordshard/methods/swivel.h"

#include <cmath>

#include "support/matrices.h"

namespace wordshard {
namespace {

MethodOptions OptionsFor(int dim, SwivelOptions::Precision precision) {
  return {.common = {.dim = dim, .window = 10, .epochs = 1, .learning_rate = 1},
          .swivel = {.fewest_steps = 1, .precision = precision}};
}

// Takes one step. The AdaGrad sums are so large that the step is the gradient times -1e-4.
double Step(BlockMethod& method, std::span<const Cell> cells, Matrix& rows, Matrix& columns) {
  Matrix sums(2 * rows.rows(), rows.columns());
  std::ranges::fill(sums.view().padded(), 1.0F / 4096 / 4096 * 1e8F);
  const std::vector of_rows = {rows.view(), sums.view().Slice(0, rows.rows())};
  const std::vector of_columns = {columns.view(), sums.view().Slice(rows.rows(), rows.rows())};
  return method.MakeWorker()->Train({{}, cells, of_rows, of_columns, [] {}}).loss;
}

TEST(Swivel, FitsThePmiOfTheWorkedExample) {  // The line "a b a".
  Vocabulary words;
  words.Add("a", 2);
  words.Add("b", 1);
  const auto method = MakeSwivel(OptionsFor(2, SwivelOptions::Precision::kFloat32), words, {});
  std::vector<Cell> cells = {{0, 0, 1}, {0, 1, 2}, {1, 0, 2}};
  method->Arrange({}, cells);
  std::vector<double> sums(2);
  for (const Cell cell : cells) sums[cell.row] += cell.value;
  ASSERT_EQ(sums, (std::vector<double>{5, 3}));
  method->SetRowSums(sums);
  Matrix rows = MatrixOf({{1, 0}, {0, 1}});
  Matrix columns =
      MatrixOf({{std::log(3 * 9 / 36.0F), -0.287682F}, {-0.287682F, std::log(9 / 16.0F)}});
  EXPECT_NEAR(Step(*method, cells, rows, columns), 0, 1e-9);
}

TEST(Swivel, StepsAlongTheGradientFoundByFiniteDifferencesAcrossTiles) {
  constexpr std::uint16_t kWords = 1100;
  constexpr int kDim = 3;
  Vocabulary words;
  for (int i = 0; i < kWords; ++i) words.Add(std::to_string(i), 0);
  Rng rng({1});
  std::vector<Cell> cells;
  std::vector<float> dense(kWords * kWords);
  for (std::uint16_t i = 0; i < kWords; ++i) {
    for (std::uint16_t j = 0; j < kWords; ++j) {
      if (rng.Below(20) == 0) cells.push_back({i, j, dense[i * kWords + j] = 5 + rng.Around(4.5F)});
    }
  }
  std::vector<double> sums(kWords);
  double total = 0;
  for (double& sum : sums) total += sum = 300 + rng.Around(200);
  const Matrix start = RandomMatrix(2 * kWords, kDim, rng);
  const auto cell_loss = [&](std::size_t i, std::size_t j, double nudge) {
    const double count = dense[i * kWords + j];
    const double error = PlainDot(start.row(i), start.row(kWords + j)) + nudge -
                         std::log(count > 0 ? count : 1) -
                         std::log((total + 1) / (sums[i] + 1) / (sums[j] + 1));
    return count > 0 ? (0.1 + 0.25 * std::sqrt(count)) * error * error / 2
                     : std::log1p(std::exp(error));
  };
  const auto slope = [&](std::size_t i, std::size_t j) {
    return (cell_loss(i, j, 1e-5) - cell_loss(i, j, -1e-5)) / 2e-5;
  };

  for (const auto& [precision, tolerance] : {std::pair{SwivelOptions::Precision::kFloat32, 0.02},
                                             {SwivelOptions::Precision::kAuto, 0.3}}) {
    const auto method = MakeSwivel(OptionsFor(kDim, precision), words, {});
    method->Arrange({}, cells);
    method->SetRowSums(sums);
    Matrix rows = Matrix::CopyOf(start.view().Slice(0, kWords));
    Matrix columns = Matrix::CopyOf(start.view().Slice(kWords, kWords));
    Step(*method, cells, rows, columns);
    for (const std::size_t word : {0, 700, kWords - 1}) {
      double of_row = 0;
      double of_column = 0;
      for (std::size_t other = 0; other < kWords; ++other) {
        of_row += slope(word, other) * start.row(kWords + other)[1];
        of_column += slope(other, word) * start.row(other)[1];
      }
      EXPECT_NEAR(1e4 * (start.row(word)[1] - rows.row(word)[1]), of_row, tolerance);
      EXPECT_NEAR(1e4 * (start.row(kWords + word)[1] - columns.row(word)[1]), of_column, tolerance);
    }
  }
}

}  // namespace
}  // namespace wordshard
