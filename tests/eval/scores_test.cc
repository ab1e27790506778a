#include <gmock/gmock.h>

#include <cmath>

#include "support/matrices.h"
#include "wordshard/eval/correlation.h"
#include "wordshard/eval/evaluation.h"

namespace wordshard {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Values = std::vector<double>;

Lexicon LexiconOf(const std::vector<std::string>& words, Matrix vectors,
                  CaseRule rule = CaseRule::kFold) {
  Model model{.vectors = std::move(vectors)};
  for (const std::string& word : words) model.vocabulary.Add(word, 1);
  return {std::move(model), rule};
}

TEST(Correlation, MatchesWorkedValuesAndIsUndefinedWithoutSpread) {
  EXPECT_NEAR(Pearson(Values{1, 2, 3}, Values{1, 2, 6}), 5 / std::sqrt(28), 1e-12);
  EXPECT_NEAR(Spearman(Values{1, 2, 2, 9}, Values{10, 30, 20, 40}), 4.5 / std::sqrt(22.5), 1e-12);
  EXPECT_TRUE(std::isnan(Spearman(Values{1}, Values{2})));
  EXPECT_TRUE(std::isnan(Pearson(Values{0.1, 0.1, 0.1}, Values{1, 2, 3})));
}

TEST(Similarity, FoldsCaseToTheMostFrequentFormOrCountsTheMisses) {
  const std::vector<std::string> words = {"paris", "Paris", "rome", "zero"};
  const auto vectors = [] { return MatrixOf({{2, 0}, {0, 1}, {3, 0}, {0, 0}}); };
  const SimilaritySet set = {"s", {{"Paris", "rome", 1}, {"ROME", "zero", 2}, {"Oslo", "rome", 3}}};
  const SimilarityResult folded = ScoreSimilarity(LexiconOf(words, vectors()), set);
  EXPECT_THAT(folded.cosines, ElementsAre(1, 0));
  EXPECT_EQ(folded.total, 3U);
  const SimilarityResult exact =
      ScoreSimilarity(LexiconOf(words, vectors(), CaseRule::kExact), set);
  EXPECT_THAT(exact.cosines, ElementsAre(0));
  EXPECT_EQ(exact.case_misses, 1U);
}

TEST(Analogies, MatchAPlainSearchUnderBothRules) {
  constexpr std::uint32_t kWords = 1300;  // More than one batch of question words.
  Rng rng({1});
  std::vector<std::string> words(kWords);
  for (std::uint32_t i = 0; i < kWords; ++i) words[i] = std::to_string(i);
  const Lexicon lexicon = LexiconOf(words, RandomMatrix(kWords, 6, rng));
  const ConstMatrixView unit = lexicon.vectors();
  for (const AnalogyRule rule : {AnalogyRule::kAdd, AnalogyRule::kMultiply}) {
    AnalogySet set = {"set", {{"right"}, {"gram-wrong"}, {"unknown", {{"1", "2", "x", "4"}}}}};
    for (std::uint32_t a = 0; a + 2 < kWords; a += 3) {
      std::pair<double, std::uint32_t> best = {-9, 0};
      for (std::uint32_t x = 0; x < kWords; ++x) {
        const auto s = [&](std::uint32_t i) {
          return (1 + PlainDot(unit.row(x), unit.row(a + i))) / 2;
        };
        const double score =
            rule == AnalogyRule::kAdd ? s(1) - s(0) + s(2) : s(1) * s(2) / (s(0) + 1e-6);
        if (x < a || x > a + 2) best = std::max(best, {score, x});
      }
      set.sections[0].questions.push_back(
          {words[a], words[a + 1], words[a + 2], words[best.second]});
    }
    set.sections[1].questions = {{"1", "2", "3", "3"}};
    const AnalogyResult result = ScoreAnalogies(lexicon, set, rule, 2);
    const AnalogyTally all = result.Pooled(AnalogyResult::Part::kAll);
    EXPECT_EQ(all.correct(), 433U);
    EXPECT_EQ(all.used(), 434U);
    EXPECT_EQ(all.total, 435U);
    EXPECT_EQ(result.Macro(AnalogyResult::Part::kAll), 0.5);
    EXPECT_EQ(result.Pooled(AnalogyResult::Part::kSyntactic).accuracy(), 0);
  }
}

TEST(Synonyms, MatchTheWorkedCases) {
  const SynonymResult result = {"s", 10, 3, {{{}, {5, 7, 9}}, {{}, {3, 0}}, {{}, {0}}}};
  const SynonymResult::Scores scores = result.Score();
  EXPECT_EQ(scores.average_rank, 7);
  EXPECT_EQ(scores.average_rank_with_hit, 5.5);
  EXPECT_EQ(scores.average_rank_hits_only, 4.25);
  EXPECT_EQ(scores.hits, 4U);
  EXPECT_EQ(scores.recall, 4.0 / 6);
  EXPECT_TRUE(std::isnan(SynonymResult{"s", 10, 1, {{{}, {0}}}}.Score().average_rank_hits_only));
}

TEST(Synonyms, CleanTheGoldListsAndLeaveOutUnknownTargets) {
  const SimilaritySet set = {
      "s",
      {{"A", "b", 9}, {"a", "a", 10}, {"a", "x", 6}, {"a", "c", 6}, {"a", "b", 1}, {"x", "a", 1}}};
  const SynonymResult result =
      FindSynonyms(LexiconOf({"a", "b", "c"}, MatrixOf({{1, 0}, {1, 0.1F}, {1, 1}})), set, 10, 1);
  EXPECT_EQ(result.total, 2U);
  ASSERT_EQ(result.targets.size(), 1U);
  EXPECT_THAT(result.targets[0].gold.partners, ElementsAre("x", "c", "b"));
  EXPECT_THAT(result.targets[0].found_at, ElementsAre(0, 2, 1));
}

TEST(Evaluation, GivesNoScoreWhereNothingIsCovered) {
  const TestSets sets = {.similarity = {{"s", {{"x", "y", 1}}}},
                         .analogy = {{"q", {{"one", {{"a", "a", "a", "x"}}}}}}};
  const auto evaluation = Evaluation::Run(LexiconOf({"a"}, MatrixOf({{1}})), sets, {}, 1);
  EXPECT_THAT(evaluation.Text(), HasSubstr("0/1  nothing is covered"));
  EXPECT_THAT(evaluation.Json(),
              testing::AllOf(HasSubstr("\"spearman\":null"), HasSubstr("\"accuracy\":null")));
}

}  // namespace
}  // namespace wordshard
