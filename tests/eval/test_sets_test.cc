#include "wordshard/eval/test_sets.h"

#include <gmock/gmock.h>

#include "support/files.h"

namespace wordshard {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TestSets Load(const std::string& text, int score_column = 0) {
  const TemporaryFolder folder;
  return TestSets::Load({.either = {folder.Write("set.csv", text)}, .score_column = score_column});
}

std::string Refusal(const std::string& text) {
  return ErrorFrom([&] { Load(text); });
}

TEST(SimilaritySets, GiveTheCleanFilesPairsHoweverTheyAreSaved) {
  const std::vector<RatedPair> want = {
      {"tiger", "cat", 7.5}, {"nan", "1990", 2}, {"sun", "moon", 4.25}};
  for (const char* text : {
           "tiger cat 7.5\nnan 1990 2\nsun moon 4.25",
           "# note\ntiger\tcat\t7.5\t\nnan\t1990\t2\t\n\nsun\tmoon\t4.25\t\n",
           "tiger  cat 7,5\rnan 1990 2\rsun moon 4,25\r",
           "\xEF\xBB\xBFMy ratings;;\r\n;;\r\nWord 1;Word "
           "2;Mean\r\ntiger;cat;7,5\r\nnan;1990;2\r\n;;\r\nsun;moon;4,25\r\n",
           "\"tiger\", \"cat\", \"7,5\"\n\"nan\", \"1990\", 2\n sun , moon , 4.25\n",
           "Word 1, Word 2, Mean\ntiger, cat, 7.5\nnan, 1990, 2\nsun, moon, 4.25\n",
           "Word 1 | Word 2 | Mean\ntiger | cat | 7.5\nnan | 1990 | 2\nsun | moon | 4.25\n",
           ",w1,w2,sim\n0,tiger,cat,7.5\n1,nan,1990,2\n2,sun,moon,4.25\n",
           "id,w1,w2,sim\n1,tiger,cat,7.5\n2,nan,1990,2\n3,sun,moon,4.25\n",
           "a\tb\tpos\tsd\tscore\ntiger\tcat\tN\t1\t7.5\nnan\t1990\tN\t3\t2\nsun\tmoon\tN\t1\t4."
           "25\n",
           "1\ttiger\tn\tcat\tn\t\"a b\tc d\"\t7.5\t7\t8\t7\n2\tnan\tn\t1990\tv\te f\tg "
           "h\t2\t1\t2\t3\n"
           "3\tsun\tn\tmoon\tn\ti j\tk l\t4.25\t4\t4\t5\n",
       }) {
    const TestSets sets = Load(text);
    ASSERT_EQ(sets.similarity.size(), 1U) << text;
    EXPECT_EQ(sets.similarity[0].name, "set");
    EXPECT_EQ(sets.similarity[0].pairs, want) << text;
  }
}

TEST(SimilaritySets, AskWhichColumnIsTheScore) {
  const std::string text = "cat dog 1 9\nsun moon 5 3\n";
  EXPECT_THAT(Refusal(text), HasSubstr("any of columns 3, 4. Name one with --score-column"));
  EXPECT_EQ(Load(text, 4).similarity[0].pairs[1].score, 3);
}

TEST(SimilaritySets, PassOverNoRowInSilence) {
  EXPECT_THAT(Refusal("cat dog 1\nsun moon high\nup down 2\n"),
              HasSubstr("set.csv:2: 'sun moon high'"));
  EXPECT_THAT(Refusal("cat,dog,1\nup,down,2\n\nsun,,3\n"), HasSubstr("set.csv:4:"));
  EXPECT_THAT(Refusal("cat dog 1\nup down 2\nnew york city 3\n"), HasSubstr("set.csv:3:"));
  EXPECT_THAT(Refusal("a,b,score\ncat,dog,n/a\nup,down,2\n"), HasSubstr("set.csv:2:"));
  EXPECT_THAT(Load("cat dog high\nup down 2\n").notes,
              ElementsAre(HasSubstr("set.csv:1: taken for a title")));
  EXPECT_THAT(Refusal(""), HasSubstr("no rows"));
  EXPECT_THAT(Refusal("caf\xE9 tea 3\n"), HasSubstr("offset 3"));
}

TEST(AnalogySets, GiveTheCleanFilesQuestionsHoweverTheyAreSaved) {
  const std::vector<AnalogySection> want = {
      {"family", {{"boy", "girl", "king", "queen"}}},
      {"gram 1", {{"one", "1", "two", "2"}, {"go", "goes", "do", "does"}}}};
  for (const char* text : {
           ": family\nboy girl king queen\n: gram 1\none 1 two 2\ngo goes do does\n",
           "My own test set\r\n\r\n:family,,,\r\nboy,girl,king,queen\r\n,,,\r\n: gram "
           "1,,,\r\none,1,two,2\r\ngo,goes,do,does",
       }) {
    EXPECT_EQ(Load(text).analogy.at(0).sections, want) << text;
  }
  EXPECT_EQ(Load("a\tb\tc\td\nboy\tgirl\tking\tqueen\n").analogy.at(0).sections.at(0).questions,
            want[0].questions);
  EXPECT_THAT(Refusal(": s\nboy girl king queen\nboy girl king\n"),
              HasSubstr("set.csv:3: 'boy girl king' is not four"));
}

}  // namespace
}  // namespace wordshard
