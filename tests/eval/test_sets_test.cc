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
           ",similarity,word1,word2\n0,7.5,tiger,cat\n1,2,nan,1990\n2,4.25,sun,moon\n",
           "7.5 tiger cat\n2 nan 1990\n4.25 sun moon\n",
           "score,a,b,sd\n7.5,tiger,cat,1\n2,nan,1990,3\n4.25,sun,moon,2\n",
           "set,kind,word1,word2,score,id\nxx,yy,tiger,cat,7.5,9\nxx,yy,nan,1990,2,4\nxx,zz,sun,"
           "moon,4.25,5\n",
           "sim word1 word2\n1 7.5 tiger cat\n2 2 nan 1990\n3 4.25 sun moon\n",
           "tiger noun cat noun 7.5\nnan verb 1990 noun 2\nsun noun moon verb 4.25\n",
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

TEST(AnalogySets, FindTheirWordsAmongOtherColumns) {
  const std::vector<AnalogySection> want = {
      {"kin", {{"boy", "girl", "king", "queen"}, {"son", "daughter", "he", "she"}}},
      {"gram", {{"go", "goes", "do", "does"}}}};
  for (const char* text : {
           ",type,word1,word2,word3,target\n0,kin,boy,girl,king,queen\n1,kin,son,daughter,he,"
           "she\n2,gram,go,goes,do,does",
           "7 kin boy girl king queen\n3 kin son daughter he she\n5 gram go goes do does\n",
           "kin boy girl king queen\nkin son daughter he she\ngram go goes do does\n",
           "boy girl king queen kin\nson daughter he she kin\ngo goes do does gram\n",
           "Answer;Word 2;Word 1;Word "
           "3;Category;Weight\nqueen;girl;boy;king;kin;0,5\ndoes;goes;go;do;gram;1\nshe;daughter;"
           "son;he;kin;0,5\n",
           "a1\ta2\tb1\tb2\n: kin\nboy\tgirl\tking\tqueen\nson\tdaughter\the\tshe\n: "
           "gram\ngo\tgoes\tdo\tdoes\n",
       }) {
    const TestSets sets = Load(text);
    ASSERT_EQ(sets.analogy.size(), 1U) << text;
    EXPECT_EQ(sets.analogy[0].sections, want) << text;
  }
  for (const char* header : {"a1 a2 b1 b2", "a a* b b*", "w1 w2 w3 w4", "A B C Expected"}) {
    const TestSets sets = Load(std::string(header) + "\ngo goes do does\n");
    EXPECT_EQ(sets.analogy.at(0).sections.at(0).questions, want[1].questions) << header;
  }
}

TEST(AnalogySets, TakeAFolderOfPairsForOneSet) {
  const TemporaryFolder folder;
  folder.Write("bats/metadata.json", "{\"name\": \"x\"}");
  folder.Write("bats/1/I01 [plural].txt", "Two words\t\ncat\tcats\ndog\tdogs");
  folder.Write("bats/2/E01.txt",
               "word1,word2,Notes\nbaker,oven,checked\nsmith,forge/anvil\nsea cook,galley\n");
  for (const TestPaths& paths :
       {TestPaths{.analogy = {folder / "bats/"}}, TestPaths{.either = {folder / "bats"}}}) {
    const TestSets sets = TestSets::Load(paths);
    ASSERT_EQ(sets.analogy.size(), 1U);
    EXPECT_EQ(sets.analogy[0].name, "bats");
    const AnalogySection plural = {
        "I01 [plural]", {{"cat", "cats", "dog", "dogs"}, {"dog", "dogs", "cat", "cats"}}, true};
    EXPECT_EQ(sets.analogy[0].sections.at(0), plural);
    EXPECT_EQ(sets.analogy[0].sections.at(1).questions.size(), 6U);
  }
}

TEST(TestSets, AreNeverTakenForTheOtherKind) {
  const TemporaryFolder folder;
  const auto load = [&](std::vector<std::string> TestPaths::*kind, const char* text) {
    TestPaths paths;
    paths.*kind = {folder.Write("set", text)};
    return ErrorFrom([&] { (void)TestSets::Load(paths); });
  };
  for (const char* rated :
       {",sim,word1,word2\n0,9.9,cat,dog\n1,2.5,sun,moon\n", "cat dog N 7\nsun moon N 3\n",
        "cat dog 7 1\nsun moon 3 2\n", "cat dog 7\nsun moon 3\n", "cat 7\ndog 3\n",
        "cat n dog n 7.5\nsun n moon v 3\n", "tide pool\tsea\t7\nsun dog\tmoon\t3\n"}) {
    EXPECT_THAT(load(&TestPaths::analogy, rated), HasSubstr("/set")) << rated;
  }
  for (const char* unrated :
       {"0 boy girl king queen\n1 son daughter he she\n", "1 cat dog\n2 sun moon\n3 up down\n",
        "a,b,c,d,score\nboy,girl,king,queen,0.5\n"}) {
    EXPECT_THAT(load(&TestPaths::similarity, unrated), HasSubstr("/set")) << unrated;
  }
  EXPECT_THAT(Refusal("boy girl king queen 0.5\nson daughter he she 1\n"),
              HasSubstr("either kind"));
}

}  // namespace
}  // namespace wordshard
