#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "support/matrices.h"
#include "wordshard/methods/held_words.h"
#include "wordshard/methods/paces.h"
#include "wordshard/methods/window_planner.h"

namespace wordshard {
namespace {

using testing::ElementsAre;

TEST(KeepProbability, MatchesTheWorkedExample) {
  EXPECT_NEAR(KeepProbability(0.01, 1e-3), 0.416228, 1e-6);
  EXPECT_EQ(KeepProbability(2.6e-3, 1e-3), 1);
  EXPECT_EQ(KeepProbability(0.5, 0), 1);
}

TEST(NegativeSampler, DrawsInProportionToAPowerOfTheCounts) {
  const NegativeSampler sampler(std::vector<std::uint64_t>{81, 0, 16, 1}, 0.75);
  Rng rng({1});
  std::vector<double> draws(4);
  for (int i = 0; i < 360'000; ++i) draws[sampler.Draw(rng)] += 1e-4;
  EXPECT_THAT(draws, testing::Pointwise(testing::DoubleNear(0.1), {27, 0, 8, 1}));
  EXPECT_EQ(draws[1], 0);
}

TEST(NegativeSampler, DrawsEvenlyAmongWordsOfOneCount) {
  const NegativeSampler sampler(std::vector<std::uint64_t>{9, 2, 2, 2, 1, 1, 2}, 1);
  Rng rng({1});
  std::vector<double> draws(7);
  for (int i = 0; i < 190'000; ++i) draws.at(sampler.Draw(rng)) += 1e-4;
  EXPECT_THAT(draws, testing::Pointwise(testing::DoubleNear(0.06), {9, 2, 2, 2, 1, 1, 2}));
}

TEST(HuffmanPaths, HaveOptimalLengthsAndProbabilitiesThatSumToOne) {
  const std::vector<std::uint64_t> counts = {45, 13, 12, 16, 9, 5};
  const RowLists paths = HuffmanPaths(counts);
  Rng rng({1});
  const Matrix scores = RandomMatrix(1, 5, rng, 3);
  std::vector<std::size_t> lengths;
  double total = 0;
  for (WordId word = 0; word < counts.size(); ++word) {
    lengths.push_back(paths[word].size());
    double probability = 1;
    for (const std::uint32_t node : paths[word]) {
      const double score = scores.row(0)[node & ~kPositive];
      probability /= 1 + std::exp(node >= kPositive ? -score : score);
    }
    total += probability;
  }
  EXPECT_THAT(lengths, ElementsAre(1, 3, 3, 3, 4, 4));
  EXPECT_NEAR(total, 1, 1e-12);
  EXPECT_EQ(HuffmanPaths(std::vector<std::uint64_t>(1024, 0))[5].size(), 10U);
}

InputLists OwnRows(WordId words) {
  InputLists rows;
  for (WordId word = 0; word < words; ++word) {
    rows.Add({word});
    rows.EndList();
  }
  return rows;
}

WindowPlanner PlannerFor(const std::vector<std::uint64_t>& counts, PredictionOptions options) {
  options.negative_exponent = 1;
  return {counts, 4, options};
}

TEST(WindowPlanner, KeepsWindowsWithinLinesEvenWhenALinesFirstWordIsDropped) {
  // Word 0 is nearly always dropped. Lines alternate between words 1 and 2.
  const WindowPlanner planner = PlannerFor({1'000'000'000, 1, 1}, {.sample = 1e-8});
  std::vector<Token> run;
  for (Token line = 0; line < 50; ++line)
    run.insert(run.end(), {kLineStart, 1 + line % 2, 1 + line % 2});
  Rng rng({1});
  WindowPlanner::Plan plan;
  planner.Fill(run, OwnRows(3), rng, plan);
  ASSERT_EQ(plan.windows.size(), 100U);
  for (std::size_t i = 0; i < 100; ++i) {
    EXPECT_EQ(plan.windows[i].before, i % 2);
    EXPECT_EQ(plan.windows[i].after, 1 - i % 2);
  }
}

TEST(WindowPlanner, DrawsRadiiAndNegativesEvenly) {
  for (const int negatives : {1, 5, 12}) {
    const WindowPlanner planner = PlannerFor({10, 10, 30}, {.negative = negatives, .sample = 0});
    Rng rng({2});
    WindowPlanner::Plan plan;
    planner.Fill(std::vector<Token>(40'000, 0), OwnRows(3), rng, plan);
    std::vector<double> radii(5);
    std::vector<double> drawn(3);
    for (const Window& window : plan.windows) {
      radii[window.after] += 1e-4;
      ASSERT_EQ(window.outputs[0], kPositive);
      for (const std::uint32_t word : window.outputs.subspan(1))
        drawn.at(word) += 1.0 / 8000 / negatives;
    }
    EXPECT_THAT(radii, testing::Pointwise(testing::DoubleNear(0.04), {0, 1, 1, 1, 1}));
    // A draw of the target itself is skipped.
    EXPECT_THAT(drawn, testing::Pointwise(testing::DoubleNear(0.05), {0, 1, 3}));
  }
}

TEST(WindowPlanner, GivesAPositionEveryRadiusAlikeOverManyRuns) {
  const WindowPlanner planner = PlannerFor({10}, {.sample = 0});
  Rng rng({2});
  WindowPlanner::Plan plan;
  std::vector<double> radii(5);
  for (int run = 0; run < 4000; ++run) {
    planner.Fill(std::vector<Token>(6, 0), OwnRows(1), rng, plan);
    radii[plan.windows[1].after] += 1e-3;
  }
  EXPECT_THAT(radii, testing::Pointwise(testing::DoubleNear(0.1), {0, 1, 1, 1, 1}));
}

TEST(MostWindowsAtOnce, FallsWhereWordsRepeatOrShareARow) {
  const auto windows = [](WordId words, bool shared) {
    InputLists lists;
    for (WordId word = 0; word < words; ++word) {
      lists.Add({word});
      if (shared) lists.Add({words});
      lists.EndList();
    }
    const std::vector<float> counts(words, 7);
    return MostWindowsAtOnce(lists, counts, InputUses(lists, counts, words + 1), 0.05);
  };
  EXPECT_NEAR(windows(8, false), 2, 1e-6);
  EXPECT_NEAR(windows(400, false), 100, 1e-6);
  EXPECT_NEAR(windows(400, true), 0.5, 0.01);
}

TEST(HeldWords, KeepsTheLateStepsOnASharedRowWithinTheLimit) {
  const auto lists_of = [] {
    InputLists lists;
    for (WordId word = 0; word < 100; ++word) {
      for (const WordId row : {word, 100 + word, 200U}) lists.Add({row});
      lists.EndList();
    }
    return lists;
  };
  std::vector<float> counts(100, 1000);
  counts[98] = 48;
  counts[99] = 31;
  InputLists lists = lists_of();
  // Two rows of 304 floats and a cache line for each word.
  EXPECT_EQ(HeldWords::Bytes(lists, {counts, 201, 0.1}, 300), 99U * (2 * 304 * 4 + 64));
  const HeldWords damped(lists, {counts, 201, 0.1});
  ASSERT_EQ(damped.uses().size(), 99U);
  EXPECT_EQ(damped.uses()[0], 16);
  EXPECT_EQ(damped.uses()[98], 3);
  EXPECT_EQ(lists[0][1].pace, 1);
  EXPECT_NEAR(lists[0][2].pace * 0.1 * (98 * 16 + 3), 8, 1e-3);
  EXPECT_EQ(lists[99][2].pace, 1);

  lists = lists_of();
  EXPECT_EQ(HeldWords(lists, {counts, 201, 0.12, 1, false}).uses().size(), 4U);
  EXPECT_EQ(lists[0][2].pace, 1);
}

TEST(WindowPlanner, ExpectsTheLabelsThatItThenGives) {
  using enum PredictionOptions::Loss;
  std::vector<std::uint64_t> counts;
  std::vector<Token> run;
  for (Token word = 0; word < 200; ++word)
    run.insert(run.end(), counts.emplace_back(300 + 3 * word), word);
  for (const auto loss : {kNegative, kHierarchical}) {
    const WindowPlanner planner = PlannerFor(counts, {.loss = loss, .sample = 2e-3});
    Rng rng({3});
    WindowPlanner::Plan plan;
    planner.Fill(run, OwnRows(200), rng, plan);
    std::vector<Labels> given(200);
    for (const Window& window : plan.windows) {
      for (const std::uint32_t output : window.outputs) {
        ++(output >= kPositive ? given[output - kPositive].positive : given[output].negative);
      }
    }
    const std::vector<Labels> expected = planner.ExpectedLabels();
    for (std::size_t row = 0; row < 200; ++row) {
      EXPECT_NEAR(given[row].positive, expected[row].positive, 0.1 * expected[row].positive);
      EXPECT_NEAR(given[row].negative, expected[row].negative, 0.25 * expected[row].negative);
    }
  }
}

TEST(OutputRules, SlowTheBusyRowsAndStartFromThePriorOdds) {
  MethodOptions options{.common = {.window = 5, .epochs = 2}};
  auto& prediction = options.Of<PredictionOptions>();
  prediction = {.output_bias = PredictionOptions::Bias::kPrior, .rate_exponent = 0.5};
  const std::vector<Labels> labels = {{2000, 10'000}, {1500, 1500}, {0, 1}};
  std::vector<OutputRule> rules = OutputRules(labels, options);
  EXPECT_NEAR(rules[0].pace, 0.5, 1e-6);
  EXPECT_NEAR(rules[1].pace, 1, 1e-6);
  EXPECT_EQ(rules[2].pace, 4);
  EXPECT_NEAR(rules[0].bias, std::log(0.2), 1e-3);
  EXPECT_NEAR(LossOfBiases(std::span(labels).first(1), rules),
              -2000 * std::log(1 / 6.0) - 10'000 * std::log(5 / 6.0), 0.01);

  prediction = {.output_bias = PredictionOptions::Bias::kNone, .rate_exponent = 0};
  rules = OutputRules(labels, options);
  for (const OutputRule rule : rules) EXPECT_EQ(rule.pace, 1);
  EXPECT_NEAR(LossOfBiases(labels, rules), 15'001 * std::log(2), 1e-6);
}

}  // namespace
}  // namespace wordshard
