#include "wordshard/kernels/window_steps.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "kernels/window_oracle.h"
#include "support/matrices.h"
#include "support/targets.h"

namespace wordshard {
namespace {

constexpr std::uint32_t kRows = 12;  // So few that rows often repeat within a step.

struct RandomText {
  RandomText(Rng& rng, std::uint32_t reach, std::uint32_t most_rows, std::uint32_t most_outputs)
      : windows(1 + rng.Below(90)) {
    for (OutputRule& rule : rules) rule = {1 + rng.Around(1), rng.Around(2)};
    for (std::size_t i = 0; i < windows.size(); ++i) {
      for (InputRow& input : inputs.emplace_back(1 + rng.Below(most_rows)))
        input = {rng.Below(kRows), 1 + rng.Around(0.9F)};
      for (std::uint32_t& output : outputs.emplace_back(1 + rng.Below(most_outputs)))
        output = rng.Below(kRows) | rng.Below(2) * kPositive;
      const auto side = [&](std::size_t room) {
        return static_cast<std::uint16_t>(std::min<std::size_t>(rng.Below(reach + 1), room));
      };
      windows[i] = {inputs.back(), outputs.back(), side(i), side(windows.size() - 1 - i)};
    }
  }
  std::deque<std::vector<InputRow>> inputs;
  std::deque<std::vector<std::uint32_t>> outputs;
  std::vector<OutputRule> rules = std::vector<OutputRule>(kRows);
  std::vector<Window> windows;
};

TEST(WindowTrainer, MatchesTheScalarOracleAtAnyShapeOnEveryTarget) {
  OnEveryTarget([] {
    for (std::uint32_t seed = 0; seed < 72; ++seed) {
      SCOPED_TRACE(seed);
      Rng rng({seed});
      const std::size_t dim = seed % 12 == 0 ? 300 : 1 + rng.Below(70);
      const std::uint32_t reach = 1 + rng.Below(12);
      const RandomText text(rng, reach, seed % 4 < 2 ? 1 : 4, 15);
      Matrix inputs = RandomMatrix(kRows, dim, rng, 0.4F);
      Matrix outputs = RandomMatrix(kRows, dim, rng, 0.4F);
      Matrix curvatures(2, kRows);
      WindowTrainer::Setup setup{{inputs.view(), curvatures.row(0).data()},
                                 {outputs.view(), curvatures.row(1).data()},
                                 text.rules,
                                 reach};
      std::vector<std::uint32_t> negatives;
      if (seed % 2 == 1) {
        setup.cbow = {1 + rng.Below(8), 1 + rng.Below(8), rng.Below(9)};
        negatives.resize((text.windows.size() + 8) * setup.cbow->negatives);
        for (std::uint32_t& negative : negatives) negative = rng.Below(kRows);
      }
      setup.pair_operands = seed >= 36;
      setup.weight_decay = seed % 3 == 0 ? 0 : 0.02F;
      setup.cold_outputs = seed % 5;
      Matrix weights = RandomMatrix(setup.cbow && seed % 8 > 3 ? 2 * reach : 0, dim, rng, 2);
      Matrix expected_weights = Matrix::CopyOf(weights.view());
      setup.position_weights = weights.view();
      setup.position_pace = 0.7F;
      Oracle oracle{Matrix::CopyOf(inputs.view()), Matrix::CopyOf(outputs.view()), setup, 0.002F};
      if (weights.rows() > 0)
        oracle.TrainWithWeights(expected_weights.view(), text.windows, negatives);
      if (weights.rows() == 0) oracle.Train(text.windows, negatives);
      const LossSum loss = WindowTrainer(setup).Train(text.windows, negatives, oracle.rate);
      // The last bit of a float can decide where it is cut.
      const double tolerance = oracle.cuts ? 6e-5 : 2e-5;
      EXPECT_TRUE(Near(inputs.view(), oracle.inputs.view(), tolerance));
      EXPECT_TRUE(Near(outputs.view(), oracle.outputs.view(), tolerance));
      EXPECT_TRUE(Near(curvatures.view(),
                       MatrixOf({oracle.input_curvature, oracle.output_curvature}).view(), 2e-5));
      EXPECT_TRUE(Near(weights.view(), expected_weights.view(), tolerance));
      EXPECT_NEAR(loss.loss, oracle.loss, 1e-4 * oracle.loss);
    }
  });
}

TEST(WindowTrainer, EstimatesTheCurvatureFromSomeOfTheWindows) {
  for (const bool cbow : {false, true}) {
    const auto totals = [&](std::size_t interval) {
      Rng rng({7});
      Matrix inputs = RandomMatrix(kRows, 20, rng, 0.4F);
      Matrix outputs = RandomMatrix(kRows, 20, rng, 0.4F);
      const std::vector<OutputRule> rules(kRows);
      Matrix sums(2, kRows);
      WindowTrainer trainer({.inputs = {inputs.view(), sums.row(0).data(), nullptr, interval},
                             .outputs = {outputs.view(), sums.row(1).data(), nullptr, interval},
                             .output_rules = rules,
                             .reach = 3,
                             .cbow = cbow ? std::optional(CbowBatch{4, 4, 0}) : std::nullopt});
      for (int run = 0; run < 400; ++run) {
        trainer.Train(RandomText(rng, 3, 1, 6).windows, {}, 0.002F);
      }
      return std::pair(std::reduce(sums.row(0).begin(), sums.row(0).end()),
                       std::reduce(sums.row(1).begin(), sums.row(1).end()));
    };
    const auto exact = totals(1);
    const auto estimated = totals(8);
    EXPECT_NE(estimated, exact);
    EXPECT_NEAR(estimated.first / exact.first, 1, 0.1);
    EXPECT_NEAR(estimated.second / exact.second, 1, 0.1);
  }
}

TEST(WindowTrainer, CbowAddsTheWholeGradientToEachInput) {
  Matrix inputs = MatrixOf({{1, 0}, {0, 1}, {9, 9}});
  Matrix outputs = MatrixOf({{2, -2}});
  const std::vector<InputRow> ids = {{0}, {2}, {1}};
  const std::vector<std::uint32_t> target = {kPositive};
  const std::vector<OutputRule> rules(1);
  const std::vector<Window> windows = {{Inputs(ids).subspan(0, 1), target},
                                       {Inputs(ids).subspan(1, 1), target, 1, 1},
                                       {Inputs(ids).subspan(2, 1), target}};
  const LossSum loss = WindowTrainer({{inputs.view()}, {outputs.view()}, rules, 1, CbowBatch{}})
                           .Train(windows, {}, 0.1F);
  // The mean is (0.5, 0.5), the score 0, and the gain 0.1 x (1 - 0.5).
  EXPECT_TRUE(Near(inputs.view(), MatrixOf({{1.1F, -0.1F}, {0.1F, 0.9F}, {9, 9}}).view(), 1e-6));
  EXPECT_TRUE(Near(outputs.view(), MatrixOf({{2.025F, -1.975F}}).view(), 1e-6));
  EXPECT_NEAR(loss.loss, std::log(2), 1e-5);
  EXPECT_EQ(loss.terms, 1);
}

// Where words share no rows and a word is never twice within reach, holding a mean changes nothing.
TEST(WindowTrainer, LosesNoChangeOfAHeldWord) {
  const std::vector<InputRow> rows = {{0, 2}, {4}, {1}, {5, 0}, {2}, {6}, {3, 0}, {7, 0}};
  const std::vector<OutputRule> rules(2);
  const std::vector<std::uint32_t> targets = {kPositive, 1};
  std::vector<Window> windows(30);
  for (std::size_t i = 0; i < windows.size(); ++i) {
    windows[i] = {Inputs(rows).subspan(i % 4 * 2, 2), targets, i > 0, i + 1 < windows.size()};
  }
  const auto train = [&](std::size_t held_words) {
    Rng rng({1});
    Matrix inputs = RandomMatrix(8, 20, rng);
    Matrix outputs = RandomMatrix(2, 20, rng);
    HeldMeans held(held_words, 20);
    for (std::size_t word = 0; word < held_words; ++word)
      held.Hold(word, windows[word].input_rows, 3);
    for (int thread = 0; thread < 3; ++thread) {  // The second goes on with what the first held.
      WindowTrainer trainer({.inputs = {inputs.view()},
                             .outputs = {outputs.view()},
                             .output_rules = rules,
                             .reach = 1,
                             .held = &held});
      trainer.Train(windows, {}, 0.05F);
      if (thread > 0) trainer.Flush();
    }
    return inputs;
  };
  OnEveryTarget([&] { EXPECT_TRUE(Near(train(3).view(), train(0).view(), 1e-5)); });
}

TEST(WindowTrainer, ShowsDivergenceInItsLoss) {
  const std::vector<std::uint32_t> zero = {0};
  const std::vector<InputRow> own(1);
  const std::vector<OutputRule> rules(1);
  const std::vector<Window> windows = {{own, zero, 0, 1}, {own, zero}};
  OnEveryTarget([&] {
    for (const float bad : {NAN, INFINITY, -INFINITY}) {
      for (const bool paired : {false, true}) {
        Matrix inputs = MatrixOf({{bad}});
        Matrix outputs = MatrixOf({{1}});
        WindowTrainer trainer({.inputs = {inputs.view()},
                               .outputs = {outputs.view()},
                               .output_rules = rules,
                               .reach = 1,
                               .pair_operands = paired});
        EXPECT_FALSE(std::isfinite(trainer.Train(windows, {}, 1).loss));
      }
    }
  });
}

}  // namespace
}  // namespace wordshard
