#include "wordshard/kernels/rows.h"

#include <cmath>

#include "support/matrices.h"
#include "support/targets.h"
#include "wordshard/kernels/analogy_search.h"
#include "wordshard/kernels/products.h"

namespace wordshard {
namespace {

TEST(Rows, MatchScalarArithmeticAtEveryShortLength) {
  OnEveryTarget([] {
    for (std::size_t dim = 1; dim <= 50; ++dim) {
      Rng rng({dim});
      Matrix got = RandomMatrix(3, dim, rng);
      std::ranges::fill(got.row(2), 0);
      Matrix want = Matrix::CopyOf(got.view());
      const std::size_t width = got.view().stride();
      EXPECT_NEAR(DotRows(got.row(0).data(), got.row(1).data(), width),
                  PlainDot(got.row(0), got.row(1)), 1e-5);
      AddScaledRow(0.5F, got.row(0).data(), got.row(1).data(), width);
      NormalizeRows(got.view());
      for (std::size_t k = 0; k < dim; ++k) want.row(1)[k] += 0.5F * want.row(0)[k];
      for (std::size_t i = 0; i < 2; ++i) {
        const auto length = static_cast<float>(std::sqrt(PlainDot(want.row(i), want.row(i))));
        for (float& value : want.row(i)) value /= length;
      }
      EXPECT_TRUE(Near(got.view(), want.view(), 1e-6));
    }
  });
}

TEST(Rows, KeepWhatRoundingLeavesOutOfAMergedChange) {
  OnEveryTarget([] {
    Matrix row = MatrixOf({{2.001F, -0.999F}});
    Matrix base = MatrixOf({{1, 1}});
    std::vector<Bfloat16> own(kFloatsPerLine);
    std::vector<Bfloat16> merged(kFloatsPerLine);
    PackDifference(row.view().data(), base.view().data(), own.data(), kFloatsPerLine);
    EXPECT_EQ(own[0], 0x3F80);  // 1.
    EXPECT_EQ(own[1], 0xC000);  // -2, which cutting off would miss.
    PackRow(MatrixOf({{3, -4}}).view().data(), merged.data(), kFloatsPerLine);
    ApplyMergedChange(merged.data(), own.data(), base.view().data(), row.view().data(),
                      kFloatsPerLine);
    EXPECT_TRUE(Near(base.view(), MatrixOf({{4, -3}}).view(), 0));
    EXPECT_TRUE(Near(row.view(), MatrixOf({{4.001F, -2.999F}}).view(), 1e-6));
  });
}

TEST(AnalogyScoreBound, IsTheGreatestScore) {
  EXPECT_FLOAT_EQ(AnalogyScore(AnalogyRule::kAdd, 0.1F, 0.5F, 0.2F), 0.6F);
  EXPECT_FLOAT_EQ(AnalogyScore(AnalogyRule::kMultiply, 0, 0.5F, 0.2F), 0.75F * 0.6F / 0.500001F);
  OnEveryTarget([] {
    Rng rng({2});
    const Matrix cosines = RandomMatrix(3, 48, rng);
    for (const AnalogyRule rule : {AnalogyRule::kAdd, AnalogyRule::kMultiply}) {
      float greatest = -9;
      for (std::size_t i = 0; i < 48; ++i) {
        greatest = std::max(
            greatest, AnalogyScore(rule, cosines.row(0)[i], cosines.row(1)[i], cosines.row(2)[i]));
      }
      const float bound = AnalogyScoreBound(rule, cosines.row(0).data(), cosines.row(1).data(),
                                            cosines.row(2).data(), 48);
      EXPECT_GE(bound, greatest);
      EXPECT_LE(bound, greatest * 1.00001F);
    }
  });
}

// Calls multiply(a, a's form, b, b's form, c, accumulate) in every form.
template <class Multiplier>
void CheckProducts(const Multiplier& multiply, double tolerance) {
  for (std::uint32_t variant = 0; variant < 8; ++variant) {
    Rng rng({variant});
    const bool flip_a = (variant & 1) != 0;
    const bool flip_b = (variant & 2) != 0;
    const bool accumulate = variant >= 4;
    const Matrix a = flip_a ? RandomMatrix(19, 5, rng) : RandomMatrix(5, 19, rng);
    const Matrix b = flip_b ? RandomMatrix(35, 19, rng) : RandomMatrix(19, 35, rng);
    Matrix got = RandomMatrix(5, 35, rng);
    Matrix want = accumulate ? Matrix::CopyOf(got.view()) : Matrix(5, 35);
    for (std::size_t i = 0; i < 5; ++i) {
      for (std::size_t j = 0; j < 35; ++j) {
        for (std::size_t k = 0; k < 19; ++k) {
          want.row(i)[j] +=
              (flip_a ? a.row(k)[i] : a.row(i)[k]) * (flip_b ? b.row(j)[k] : b.row(k)[j]);
        }
      }
    }
    const auto form = [](bool flip) { return flip ? Form::kTransposed : Form::kPlain; };
    multiply(a.view(), form(flip_a), b.view(), form(flip_b), got.view(), accumulate);
    EXPECT_TRUE(Near(got.view(), want.view(), tolerance)) << variant;
  }
}

TEST(Products, MatchPlainLoops) { CheckProducts(Multiply, 1e-5); }

TEST(Products, MatchPlainLoopsInBfloat16) {
  if (!PackedMultiplier::Available()) GTEST_SKIP() << "this CPU has no bfloat16 instructions";
  PackedMultiplier multiply;
  const auto pack = [](ConstMatrixView matrix) {
    std::vector<Bfloat16> packed(matrix.padded().size());
    PackRow(matrix.data(), packed.data(), packed.size());
    return packed;
  };
  CheckProducts(
      [&](ConstMatrixView a, Form a_form, ConstMatrixView b, Form b_form, MatrixView c, bool add) {
        multiply({pack(a).data(), a.rows(), a.columns()}, a_form,
                 {pack(b).data(), b.rows(), b.columns()}, b_form, c, add);
      },
      0.03);
}

}  // namespace
}  // namespace wordshard
