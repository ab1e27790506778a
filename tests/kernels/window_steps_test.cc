#include "wordshard/kernels/window_steps.h"

#include <bit>
#include <cmath>
#include <deque>
#include <map>

#include "support/matrices.h"
#include "support/targets.h"
#include "wordshard/kernels/instruction_set.h"

namespace wordshard {
namespace {

using Rows = std::span<const std::uint32_t>;
using Inputs = std::span<const InputRow>;
using Vector = std::vector<float>;

void AddScaled(double scale, std::span<const float> from, std::span<float> to) {
  for (std::size_t k = 0; k < to.size(); ++k) to[k] += static_cast<float>(scale * from[k]);
}

float MeanPace(Inputs rows) {
  float sum = 0;
  for (const InputRow row : rows) sum += row.pace;
  return sum / static_cast<float>(rows.size());
}

bool MultipliesPairs() {
#ifdef __x86_64__
  return InstructionSet().starts_with("AVX3") && __builtin_cpu_supports("avx512bf16");
#else
  return false;
#endif
}

// The step as its documentation gives it, one number at a time.
struct Oracle {
  Matrix inputs;
  Matrix outputs;
  WindowTrainer::Setup setup;
  float rate;
  Vector input_curvature = Vector(inputs.rows());
  Vector output_curvature = Vector(outputs.rows());
  double loss = 0;

  struct Mean {
    Vector value;
    Vector start;
  };
  std::map<std::size_t, Mean> means;

  bool cuts = setup.pair_operands && !setup.cbow && MultipliesPairs();

  [[nodiscard]] float Operand(float value) const {
    return cuts ? std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) >> 16 << 16) : value;
  }
  [[nodiscard]] Vector Operands(std::span<const float> row) const {
    Vector operands(row.begin(), row.end());
    for (float& value : operands) value = Operand(value);
    return operands;
  }

  // Returns each input's curvature.
  Vector Predict(std::span<const std::span<float>> group, std::span<const float> paces,
                 Rows all_outputs) {
    Vector curvatures(group.size());
    for (std::size_t first = 0; first < all_outputs.size(); first += kStepOutputs) {
      const Rows targets =
          all_outputs.subspan(first, std::min(kStepOutputs, all_outputs.size() - first));
      const Matrix old = Matrix::CopyOf(outputs.view());
      Vector gains;
      for (std::size_t i = 0; i < group.size(); ++i) {
        for (const std::uint32_t target : targets) {
          const std::uint32_t row = target & ~kPositive;
          const auto [pace, bias] = setup.output_rules[row];
          const double p =
              1 / (1 + std::exp(-bias - PlainDot(Operands(group[i]), Operands(old.row(row)))));
          gains.push_back(static_cast<float>(rate * ((target >= kPositive ? 1 : 0) - p)));
          loss -= std::log(target >= kPositive ? p : 1 - p);
          curvatures[i] += static_cast<float>(rate * p * (1 - p));
          output_curvature[row] += static_cast<float>(pace * rate * p * (1 - p));
        }
      }
      auto gain = gains.begin();
      for (std::size_t i = 0; i < group.size(); ++i) {
        const Vector before = Operands(group[i]);
        for (const std::uint32_t target : targets) {
          const std::uint32_t row = target & ~kPositive;
          AddScaled(Operand(*gain * paces[i]), Operands(old.row(row)), group[i]);
          AddScaled(Operand(*gain++) * setup.output_rules[row].pace, before, outputs.row(row));
        }
      }
    }
    return curvatures;
  }

  void TrainWindow(std::span<const Window> windows, std::size_t center) {
    std::vector<std::span<float>> vectors;
    std::vector<Inputs> rows;
    Vector paces;
    double row_count = 0;
    for (std::size_t i = center - windows[center].before; i <= center + windows[center].after;
         ++i) {
      if (i == center) continue;
      row_count += static_cast<double>(rows.emplace_back(windows[i].input_rows).size());
      vectors.push_back(means.contains(i) ? means[i].value : inputs.row(rows.back()[0].row));
      paces.push_back(MeanPace(rows.back()));
    }
    Vector curvatures;
    if (setup.cbow && !vectors.empty()) {
      const auto share = [&](std::size_t i) {
        return static_cast<double>(rows[i].size()) / row_count;
      };
      Vector hidden(inputs.columns());
      for (std::size_t i = 0; i < vectors.size(); ++i) AddScaled(share(i), vectors[i], hidden);
      Vector change = hidden;
      const float curvature =
          Predict(std::vector{std::span(change)}, Vector{1}, windows[center].outputs)[0];
      AddScaled(-1, hidden, change);
      for (std::size_t i = 0; i < vectors.size(); ++i) {
        AddScaled(paces[i], change, vectors[i]);
        curvatures.push_back(curvature);
      }
    }
    for (std::size_t first = 0; !setup.cbow && first < vectors.size(); first += kStepInputs) {
      const auto group =
          std::span(vectors).subspan(first, std::min(kStepInputs, vectors.size() - first));
      for (const float curvature :
           Predict(group, std::span(paces).subspan(first), windows[center].outputs))
        curvatures.push_back(curvature);
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (const auto [row, pace] : rows[i]) input_curvature[row] += pace * curvatures[i];
    }
    if (center % kDecayInterval != 0 || vectors.empty()) return;
    const auto shrink = [&](std::span<float> row, float pace, std::size_t pairs) {
      for (float& value : row)
        value /= 1 + setup.weight_decay * rate * pace * static_cast<float>(kDecayInterval * pairs);
    };
    for (std::size_t i = 0; i < vectors.size(); ++i)
      shrink(vectors[i], paces[i], windows[center].outputs.size());
    for (const std::uint32_t output : windows[center].outputs) {
      const std::uint32_t row = output & ~kPositive;
      shrink(outputs.row(row), setup.output_rules[row].pace, setup.cbow ? 1 : vectors.size());
    }
  }

  void Train(std::span<const Window> windows) {
    const std::size_t reach = setup.reach;
    for (std::size_t front = 0; front < windows.size() + 2 * reach; ++front) {
      if (front < windows.size() && windows[front].input_rows.size() > 1) {
        Vector mean(inputs.columns());
        const Inputs rows = windows[front].input_rows;
        for (const auto [row, pace] : rows)
          AddScaled(1.0 / static_cast<double>(rows.size()), inputs.row(row), mean);
        means[front] = {mean, mean};
      }
      if (front >= reach && front - reach < windows.size()) TrainWindow(windows, front - reach);
      if (front < 2 * reach || !means.contains(front - 2 * reach)) continue;
      auto& [change, start] = means[front - 2 * reach];
      AddScaled(-1, start, change);
      const Inputs rows = windows[front - 2 * reach].input_rows;
      for (const auto [row, pace] : rows) AddScaled(pace / MeanPace(rows), change, inputs.row(row));
    }
  }
};

constexpr std::uint32_t kRows = 12;  // So few that rows often repeat within a step.

struct RandomText {
  RandomText(Rng& rng, std::uint32_t reach, std::uint32_t most_rows, std::uint32_t most_outputs)
      : windows(1 + rng.Below(30)) {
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
                                 reach,
                                 seed % 2 == 1};
      setup.pair_operands = seed >= 36;
      setup.weight_decay = seed % 3 == 0 ? 0 : 0.02F;
      setup.cold_outputs = seed % 5;
      Oracle oracle{Matrix::CopyOf(inputs.view()), Matrix::CopyOf(outputs.view()), setup, 0.005F};
      oracle.Train(text.windows);
      const LossSum loss = WindowTrainer(setup).Train(text.windows, oracle.rate);
      // The last bit of a float can decide where it is cut.
      const double tolerance = oracle.cuts ? 6e-5 : 2e-5;
      EXPECT_TRUE(Near(inputs.view(), oracle.inputs.view(), tolerance));
      EXPECT_TRUE(Near(outputs.view(), oracle.outputs.view(), tolerance));
      EXPECT_TRUE(Near(curvatures.view(),
                       MatrixOf({oracle.input_curvature, oracle.output_curvature}).view(), 2e-5));
      EXPECT_NEAR(loss.loss, oracle.loss, 1e-4 * oracle.loss);
    }
  });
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
  const LossSum loss =
      WindowTrainer({{inputs.view()}, {outputs.view()}, rules, 1, true}).Train(windows, 0.1F);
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
    WindowTrainer trainer({.inputs = {inputs.view()},
                           .outputs = {outputs.view()},
                           .output_rules = rules,
                           .reach = 1,
                           .held_words = held_words,
                           .held_uses = 3});
    for (int run = 0; run < 2; ++run) trainer.Train(windows, 0.05F);
    trainer.Flush();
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
        EXPECT_FALSE(std::isfinite(trainer.Train(windows, 1).loss));
      }
    }
  });
}

}  // namespace
}  // namespace wordshard
