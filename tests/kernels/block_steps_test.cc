#include <cmath>

#include "support/matrices.h"
#include "support/targets.h"
#include "wordshard/kernels/glove_steps.h"
#include "wordshard/kernels/swivel_steps.h"

namespace wordshard {
namespace {

struct Words {
  explicit Words(Matrix start) : vectors(std::move(start)), scalars(vectors.rows(), kGloveScalars) {
    for (std::size_t i = 0; i < vectors.rows(); ++i) {
      scalars.row(i)[kGloveVectorSum] = scalars.row(i)[kGloveBiasSum] = 1;
    }
  }
  GloveSide side() { return {vectors.view(), scalars.view()}; }
  Matrix vectors;
  Matrix scalars;
};

constexpr std::uint32_t kWords = 16;  // About half of the groups then share a word.

std::vector<Cell> RandomCells(std::size_t count, Rng& rng) {
  std::vector<Cell> cells(count);
  for (Cell& cell : cells) {
    cell = {static_cast<std::uint16_t>(rng.Below(kWords)),
            static_cast<std::uint16_t>(rng.Below(kWords)), 10 + rng.Around(9.5F)};
  }
  return cells;
}

TEST(GloveSteps, MatchTheReferencesWorkedExample) {
  OnEveryTarget([] {
    Words w(MatrixOf({{0.1F, -0.2F}}));
    Words v(MatrixOf({{0.3F, 0.4F}}));
    const Cell cell = {0, 0, 10};
    EXPECT_NEAR(TrainGloveCells({&cell, 1}, w.side(), v.side(), {0.05F, 100, 0.75F}).loss, 0.492108,
                2e-6);
    EXPECT_TRUE(Near(w.vectors.view(), MatrixOf({{0.106275F, -0.191633F}}).view(), 1e-6));
    EXPECT_TRUE(Near(v.vectors.view(), MatrixOf({{0.302092F, 0.395816F}}).view(), 1e-6));
    EXPECT_NEAR(w.scalars.row(0)[kGloveBias], 0.418355, 2e-6);
    EXPECT_NEAR(v.scalars.row(0)[kGloveBiasSum], 1.175021, 2e-6);
    EXPECT_NEAR(w.scalars.row(0)[kGloveVectorSum],
                1 + (0.006275 * 0.006275 + 0.008367 * 0.008367) / 2, 2e-7);
  });
}

TEST(GloveSteps, FollowTheGradientFoundByFiniteDifferences) {
  OnEveryTarget([] {
    for (const std::size_t dim : {1, 16, 37}) {
      Rng rng({dim});
      const Matrix start = RandomMatrix(2, dim, rng, 0.5F);
      const Cell cell = {0, 0, dim == 16 ? 30.0F : 2.5F};
      const float decay = dim == 1 ? 0 : 0.3F;
      const auto cost = [&](std::size_t row, std::size_t k, float nudge) {
        Matrix moved = Matrix::CopyOf(start.view());
        moved.row(row)[k] += nudge;
        const double error = PlainDot(moved.row(0), moved.row(1)) - std::log(cell.value);
        const double squares =
            PlainDot(moved.row(0), moved.row(0)) + PlainDot(moved.row(1), moved.row(1));
        return std::min(1.0, std::pow(cell.value / 10.0, 0.75)) *
               (error * error + decay * squares) / 2;
      };
      Words w(Matrix::CopyOf(start.view().Slice(0, 1)));
      Words v(Matrix::CopyOf(start.view().Slice(1, 1)));
      TrainGloveCells({&cell, 1}, w.side(), v.side(),
                      {.rate = 0.1F, .x_max = 10, .exponent = 0.75F, .decay = decay});
      for (std::size_t k = 0; k < dim; ++k) {
        EXPECT_NEAR(10 * (start.row(0)[k] - w.vectors.row(0)[k]),
                    (cost(0, k, 0.01F) - cost(0, k, -0.01F)) / 0.02, 1e-4);
        EXPECT_NEAR(10 * (start.row(1)[k] - v.vectors.row(0)[k]),
                    (cost(1, k, 0.01F) - cost(1, k, -0.01F)) / 0.02, 1e-4);
      }
    }
  });
}

TEST(GloveSteps, StopAtTheTargetAtAnyRate) {
  OnEveryTarget([] {
    for (const float rate : {1.0F, 100.0F}) {
      Words w(MatrixOf({{3, 0}}));
      Words v(MatrixOf({{0, 4}}));
      const Cell cell = {0, 0, std::exp(0.1F)};
      TrainGloveCells({&cell, 1}, w.side(), v.side(), {rate, 1, 0.75F});
      EXPECT_NEAR(PlainDot(w.vectors.row(0), v.vectors.row(0)), 0.1, 1e-4);
    }
  });
}

TEST(GloveSteps, GiveTheSameForManyCellsAsForEachAlone) {
  OnEveryTarget([] {
    Rng rng({3});
    const std::vector<Cell> cells = RandomCells(600, rng);
    const Matrix start = RandomMatrix(kWords, 20, rng, 0.1F);
    const auto train = [&](std::size_t at_once) {
      Words w(Matrix::CopyOf(start.view()));
      Words v(Matrix::CopyOf(start.view()));
      for (std::size_t i = 0; i < cells.size(); i += at_once) {
        TrainGloveCells(std::span(cells).subspan(i, at_once), w.side(), v.side(),
                        {0.05F, 10, 0.75F});
      }
      return std::move(w.vectors);
    };
    EXPECT_TRUE(Near(train(600).view(), train(1).view(), 0));
  });
}

TEST(GloveSteps, KeepTrackOfTheLengths) {
  OnEveryTarget([] {
    Rng rng({5});
    const std::vector<Cell> cells = RandomCells(20'000, rng);
    for (const float rate : {0.05F, 0.5F, 30.0F}) {  // The last has most of its steps cut short.
      Words w(RandomMatrix(kWords, 20, rng));
      Words v(RandomMatrix(kWords, 20, rng));
      w.scalars.row(3)[kGloveLength] = kUnknownLength;
      TrainGloveCells(
          cells, w.side(), v.side(),
          {.rate = rate, .x_max = 10, .exponent = 0.75F, .decay = rate == 0.5F ? 0 : 0.01F});
      int known = 0;
      for (const GloveSide side : {w.side(), v.side()}) {
        for (std::size_t word = 0; word < kWords; ++word) {
          if (side.scalars.row(word)[kGloveLength] == kUnknownLength) continue;
          ++known;
          const double square = PlainDot(side.vectors.row(word), side.vectors.row(word));
          EXPECT_NEAR(-side.scalars.row(word)[kGloveLength], square, 1e-4 * square);
        }
      }
      EXPECT_GT(known, kWords);
    }
  });
}

TEST(SwivelErrors, AreTheDerivativesOfItsLossInBothPrecisions) {
  OnEveryTarget([] {
    Rng rng({4});
    const Matrix start = RandomMatrix(3, 21, rng, 9);
    const Matrix offsets = RandomMatrix(2, 21, rng);
    const std::vector<Cell> cells = {{10, 32, 4}, {10, 52, 0.25F}, {12, 40, 900}};
    const auto cell_loss = [&](std::size_t i, std::size_t j, double nudge) {
      const double error = start.row(i)[j] + nudge + offsets.row(0)[i] + offsets.row(1)[j];
      for (const Cell cell : cells) {
        if (cell.row != i + 10 || cell.column != j + 32) continue;
        return (0.1 + 0.25 * std::sqrt(cell.value)) * std::pow(error - std::log(cell.value), 2) / 2;
      }
      return std::log1p(std::exp(error));
    };
    Matrix want(3, 21);
    double loss = 0;
    for (std::size_t i = 0; i < 3; ++i) {
      for (std::size_t j = 0; j < 21; ++j) {
        want.row(i)[j] =
            static_cast<float>((cell_loss(i, j, 1e-4) - cell_loss(i, j, -1e-4)) / 2e-4);
        loss += cell_loss(i, j, 0);
      }
    }
    std::vector<Bfloat16> packed(want.view().padded().size());
    for (Bfloat16* const destination : {static_cast<Bfloat16*>(nullptr), packed.data()}) {
      Matrix got = Matrix::CopyOf(start.view());
      const SwivelTile tile = {
          got.view(), 10,    32,  cells, offsets.row(0).data(), offsets.row(1).data(),
          0.1F,       0.25F, 0.5F};
      EXPECT_NEAR(SwivelErrors(tile, destination), loss, 1e-5 * loss);
      if (destination == nullptr) {
        EXPECT_TRUE(Near(got.view(), want.view(), 1e-4));
        continue;
      }
      got = Matrix(3, 21);
      AddPackedRow(destination, got.view().data(), packed.size());
      for (std::size_t i = 0; i < packed.size(); ++i) {
        EXPECT_NEAR(got.view().data()[i], want.view().data()[i],
                    1e-5 + std::abs(want.view().data()[i]) / 256);
      }
    }
  });
}

TEST(AdaGradStep, GathersBeforeItSteps) {
  OnEveryTarget([] {
    Matrix values = MatrixOf({{1, 1}});
    Matrix sums = MatrixOf({{9, 0.1F}});
    AdaGradStep(MatrixOf({{8, 0}}).view(), 0.5F, 2, values.view(), sums.view());
    EXPECT_TRUE(Near(sums.view(), MatrixOf({{25, 0.1F}}).view(), 0));
    EXPECT_TRUE(Near(values.view(), MatrixOf({{1 - 2 * 4 / 5.0F, 1}}).view(), 1e-6));
  });
}

}  // namespace
}  // namespace wordshard
