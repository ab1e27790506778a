#include "wordshard/methods/swivel.h"

#include <cmath>

#include "support/matrices.h"
#include "wordshard/kernels/glove_steps.h"

namespace wordshard {
namespace {

constexpr double kPenalty = 100;

MethodOptions OptionsFor(int dim, SwivelOptions::Precision precision) {
  MethodOptions options{.common = {.dim = dim, .window = 10, .epochs = 1, .learning_rate = 1}};
  options.Of<SwivelOptions>() = {.unseen = SwivelOptions::Unseen::kAll,
                                 .confidence_base = 0.1,
                                 .confidence_scale = 0.25,
                                 .length_penalty = kPenalty,
                                 .fewest_steps = 1,
                                 .precision = precision};
  return options;
}

LossSum TrainInTurn(BlockMethod& method, const BlockTask& task) {
  LossSum loss;
  for (const auto& [grid, train] : method.Stages(task)) {
    for (std::size_t tile = 0; tile < grid.size(); ++tile) loss += train(grid.TileAt(tile), 0);
  }
  return loss;
}

// Takes one step. The AdaGrad sums are so large that the step is the gradient times -1e-4.
double Step(BlockMethod& method, std::span<const Cell> cells, Matrix& rows, Matrix& columns) {
  Matrix sums(2 * rows.rows(), rows.columns());
  std::ranges::fill(sums.view().padded(), 1.0F / 4096 / 4096 * 1e8F);
  const std::vector of_rows = {rows.view(), sums.view().Slice(0, rows.rows())};
  const std::vector of_columns = {columns.view(), sums.view().Slice(rows.rows(), rows.rows())};
  method.SetThreads(1);
  return TrainInTurn(method, {{}, 0, {&cells, 1}, of_rows, of_columns}).loss;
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
      double of_row = kPenalty * start.row(word)[1];
      double of_column = kPenalty * start.row(kWords + word)[1];
      for (std::size_t other = 0; other < kWords; ++other) {
        of_row += slope(word, other) * start.row(kWords + other)[1];
        of_column += slope(other, word) * start.row(other)[1];
      }
      EXPECT_NEAR(1e4 * (start.row(word)[1] - rows.row(word)[1]), of_row, tolerance);
      EXPECT_NEAR(1e4 * (start.row(kWords + word)[1] - columns.row(word)[1]), of_column, tolerance);
    }
  }
}

// Block (0, 1) of a grid so large that the hinge samples its blocks as well as their words.
class SampledSwivelTest : public testing::Test {
 protected:
  static constexpr std::uint16_t kSide = 300;
  static constexpr std::size_t kBlocks = 37;
  static constexpr int kDim = 4;
  static constexpr double kSum = 1e10;  // A step then changes no gradient that follows it.

  SampledSwivelTest() {
    Rng rng({2});
    for (std::size_t word = 0; word < kSide * kBlocks; ++word) {
      words_.Add(std::to_string(word), 0);
      sums_.push_back(1e8 / static_cast<double>(word + 100));
    }
    for (std::uint16_t i = 0; i < kSide; ++i) {
      for (std::uint16_t j = 0; j < kSide; ++j) {
        if (rng.Below(2 + (i + j) / 20) == 0) cells_.push_back({i, j, 2 + rng.Around(1.5F)});
      }
    }
    start_ = RandomMatrix(2 * kSide, kDim, rng, 0.5F);
    for (std::size_t i = 0; i < start_.rows(); ++i) start_.row(i)[0] += i < kSide ? 1 : -1;
  }

  // The mean loss of a step from the start, and the mean gradient of each word's first number.
  std::pair<double, std::vector<double>> MeanOf(SwivelOptions::Unseen unseen, int steps) const {
    const bool sampled = unseen == SwivelOptions::Unseen::kSampled;
    MethodOptions options = OptionsFor(kDim, SwivelOptions::Precision::kFloat32);
    options.common.epochs = 100'000;  // So that the rate hardly falls.
    options.common.start_radius = 1;
    options.counting.block_size = kSide;
    options.Of<SwivelOptions>().unseen = unseen;
    const double scale = sampled ? 1 : 1.0 / 4096;  // Of the gradient in the sum.
    options.Of<SwivelOptions>().initial_sum = kSum * scale * scale;
    const auto method = MakeSwivel(options, words_, {});
    std::vector<Cell> arranged = cells_;
    method->Arrange({0, 1}, arranged);
    const std::span<const Cell> cells = arranged;
    method->SetRowSums(sums_);
    method->SetThreads(1);
    double loss = 0;
    std::vector<double> gradients(2 * kSide);
    for (int step = 0; step < steps; ++step) {
      Matrix vectors(2 * kSide, kDim);
      Matrix sums(2 * kSide, method->parameters[1].columns);
      const std::vector rows = {vectors.view().Slice(0, kSide), sums.view().Slice(0, kSide)};
      const std::vector columns = {vectors.view().Slice(kSide, kSide),
                                   sums.view().Slice(kSide, kSide)};
      for (std::size_t place = 0; place < kSide; ++place) {
        method->Initialize(Side::kRows, method->grid.WordAt(0, place), rows, place);
        method->Initialize(Side::kColumns, method->grid.WordAt(1, place), columns, place);
      }
      std::ranges::copy(start_.view().padded(), vectors.view().data());
      const BlockTask task = {{0, 1}, static_cast<std::uint64_t>(step), {&cells, 1}, rows, columns};
      loss += TrainInTurn(*method, task).loss / steps;
      for (std::size_t i = 0; i < gradients.size(); ++i) {
        const double sum = sums.row(i)[sampled ? kGloveVectorSum : 0];
        gradients[i] += (start_.row(i)[0] - vectors.row(i)[0]) * std::sqrt(sum) / scale / steps;
      }
    }
    return {loss, gradients};
  }

 private:
  Vocabulary words_;
  std::vector<double> sums_;
  std::vector<Cell> cells_;
  Matrix start_;
};

TEST_F(SampledSwivelTest, AveragesToTheLossAndGradientOfAllPairs) {
  const auto [loss, gradients] = MeanOf(SwivelOptions::Unseen::kAll, 1);
  const auto distance = [&, &want = gradients](const std::vector<double>& got) {
    double error = 0;
    double size = 0;
    for (std::size_t i = 0; i < want.size(); ++i) {
      error += std::pow(got[i] - want[i], 2);
      size += std::pow(want[i], 2);
    }
    return std::sqrt(error / size);
  };
  const auto [mean_loss, mean_gradients] = MeanOf(SwivelOptions::Unseen::kSampled, 10 * kBlocks);
  EXPECT_NEAR(mean_loss, loss, 0.01 * loss);
  EXPECT_LT(distance(mean_gradients), 0.01);
  EXPECT_GT(distance(MeanOf(SwivelOptions::Unseen::kSampled, 1).second), 0.1);
}

}  // namespace
}  // namespace wordshard
