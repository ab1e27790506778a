#include "wordshard/study/measures.h"

#include <gmock/gmock.h>

#include <cmath>

namespace wordshard {
namespace {

const Measure& Find(const std::vector<Measure>& measures, const char* dataset, const char* metric) {
  return measures.at(std::ranges::find_if(measures,
                                          [&](const Measure& measure) {
                                            return measure.dataset == dataset &&
                                                   measure.metric == metric;
                                          }) -
                     measures.begin());
}

// The pairs from `first` on, whose cosines follow the ratings (1) or oppose them (-1).
SimilarityResult Pairs(const char* name, int first, int count, int sign) {
  SimilarityResult set{.name = name};
  for (int pair = first; pair < first + count; ++pair) {
    set.ratings.push_back(pair);
    set.cosines.push_back(sign * pair);
    set.pair_keys.push_back(pair);
  }
  return set;
}

TEST(Measures, WeightSetsByTheirPairsAndCountASharedPairOnce) {
  const auto measures =
      MeasuresOf({.similarity = {Pairs("large", 0, 90, 1), Pairs("small", 100, 10, -1),
                                 Pairs("its copy", 100, 10, -1), Pairs("uncovered", 0, 0, 1)}},
                 2);
  EXPECT_NEAR(Find(measures, "mean", "Spearman").values[0], -100.0 / 3, 1e-9);
  const Measure& weighted = Find(measures, "weighted mean", "Spearman");
  EXPECT_NEAR(weighted.values[0], 90 - 10, 1e-9);
  EXPECT_EQ(weighted.units, 100U);
  EXPECT_EQ(weighted.role, Measure::Role::kHeadline);
}

TEST(Measures, SpreadAsTheoryHasItAndDrawOneAnswersQuestionsTogether) {
  AnalogyTally section{.name = "a", .total = 400};
  for (WordId question = 0; question < 400; ++question) {
    section.expected.push_back(question / 4);
    section.answers.push_back(question < 200);
  }
  const auto measures = MeasuresOf({.analogy = {{.name = "set", .sections = {section}}}}, 1);
  const std::vector<double>& values = Find(measures, "set", "% right").values;
  ASSERT_EQ(values.size(), 1 + kBootstrapSamples);
  EXPECT_EQ(values[0], 50);
  double squares = 0;
  for (const double value : values) squares += (value - 50) * (value - 50);
  EXPECT_NEAR(std::sqrt(squares / kBootstrapSamples), 50 / std::sqrt(100), 0.5);
}

TEST(Measures, CountASynonymOfTwoSetsOnceInTheHeadlineAndDrawItForBoth) {
  SynonymResult first{.name = "first", .top = 10, .total = 2};
  first.targets = {{{"cat", {"dog", "pet"}}, {1, 0}}, {{"sea", {"lake"}}, {0}}};
  SynonymResult second = first;
  second.name = "second";
  const auto measures = MeasuresOf({.synonyms = {first, second}}, 1);
  EXPECT_EQ(Find(measures, "total", "hits").values[0], 2);
  EXPECT_EQ(Find(measures, "distinct pairs", "hits").values[0], 1);
  EXPECT_EQ(Find(measures, "first", "hits").values, Find(measures, "second", "hits").values);
}

TEST(Stability, SetsEachRunAgainstTheOthers) {
  const std::vector<NeighborLists> runs = {{{1, 2}}, {{2, 1}}, {{2, 3}}, {{4, 5}}};
  std::vector<double> shares;
  for (const Measure& measure : StabilityOf(runs, 1)) shares.push_back(measure.values[0]);
  EXPECT_THAT(shares, testing::Pointwise(testing::DoubleNear(1e-9), {50.0, 50.0, 100.0 / 3, 0.0}));
}

}  // namespace
}  // namespace wordshard
