#include "wordshard/model/formats.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/files.h"
#include "support/matrices.h"

namespace wordshard {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Model ModelOf(const std::vector<std::string>& words, Matrix vectors) {
  Model model{.vectors = std::move(vectors)};
  for (const std::string& word : words) model.vocabulary.Add(word, 1);
  return model;
}

std::string Bytes(const Model& model, ModelFormat format) {
  const TemporaryFolder folder;
  SaveModel(model, format, folder / "a");
  return ReadWholeFile(folder / "a");
}

Model Parse(const std::string& bytes) {
  const TemporaryFolder folder;
  return LoadModel(folder.Write("a.vec", bytes), ModelParts::kAll, [](std::string_view) {});
}

std::string Refusal(const std::string& bytes) {
  return ErrorFrom([&] { Parse(bytes); });
}

// Input row r is (r, 1).
Model FastTextExample() {
  Model model = ModelOf({"</s>", "cat", "été"}, MatrixOf({{0, 1}, {3.5F, 1}, {4, 1}}));
  model.word_rows = MatrixOf({{0, 1}, {1, 1}, {2, 1}});
  model.subwords = {{{3, 3, 5}, {0, 1, 2, 3, 4}},
                    MatrixOf({{3, 1}, {4, 1}, {5, 1}, {6, 1}, {7, 1}})};
  return model;
}

TEST(Ngrams, AreHashedAsFastTextDoes) {
  EXPECT_EQ(NgramHash("a"), 3826002220U);
  EXPECT_EQ(NgramHash("<wh"), 1048167652U);
  EXPECT_EQ(NgramHash("é"), 1023043777U);
  EXPECT_EQ(NgramHash("日本語"), 308035559U);
}

TEST(Ngrams, AreCutAtCharactersInFastTextsOrder) {
  const auto check = [](const char* word, int shortest, int longest,
                        const std::vector<const char*>& ngrams) {
    std::vector<std::uint32_t> want(ngrams.size());
    std::ranges::transform(ngrams, want.begin(),
                           [](const char* ngram) { return NgramHash(ngram) % 2'000'000; });
    EXPECT_EQ((NgramRule{shortest, longest, 2'000'000}.BucketsOf(word)), want) << word;
  };
  check("where", 3, 6,
        {"<wh", "<whe", "<wher", "<where", "whe", "wher", "where", "where>", "her", "here", "here>",
         "ere", "ere>", "re>"});
  check("a", 3, 6, {"<a>"});
  check("a", 1, 2, {"<a", "a", "a>"});
  check("été", 3, 3, {"<ét", "été", "té>"});
  check("aaaa", 3, 3, {"<aa", "aaa", "aaa", "aa>"});
}

TEST(Model, HasNoVectorForAWordWithNoStoredNgram) {
  Model model = FastTextExample();
  model.subwords = {{{3, 3, 2'000'000}, {167652}}, MatrixOf({{6, 3}})};
  EXPECT_TRUE(Near(model.VectorOf("why").view(), MatrixOf({{2, 1}}).view(), 1e-6));
  EXPECT_EQ(model.VectorOf("zzz").rows(), 0U);
}

TEST(Formats, MatchTheWorkedExamples) {
  EXPECT_EQ(Bytes(ModelOf({"a"}, MatrixOf({{1, -2}})), ModelFormat::kWord2vecBinary),
            std::string("1 2\na \0\0\x80\x3F\0\0\0\xC0\n", 15));
  const std::string fasttext = Bytes(FastTextExample(), ModelFormat::kFastText);
  EXPECT_EQ(fasttext.size(), 256U);
  const Model model = Parse(fasttext);
  EXPECT_TRUE(Near(model.vectors.view(), FastTextExample().vectors.view(), 1e-6));
  EXPECT_TRUE(Near(model.VectorOf("cats").view(), MatrixOf({{4.75F, 1}}).view(), 1e-6));
}

TEST(Formats, GiveBackEveryBitOfRandomModels) {
  for (std::uint32_t seed = 0; seed < 30; ++seed) {
    Rng rng({seed});
    const std::vector<std::string> words = {"東京", "1.5", "</s>", "#", "nan"};
    Model model = ModelOf(words, RandomMatrix(5, 1 + seed % 7, rng, seed % 2 == 0 ? 1 : 1e-38F));
    for (const ModelFormat format :
         {ModelFormat::kHdf5, ModelFormat::kWord2vecText, ModelFormat::kWord2vecBinary,
          ModelFormat::kGlove, ModelFormat::kFastText}) {
      const Model read = Parse(Bytes(model, format));
      EXPECT_EQ(read.vocabulary.Words(), words);
      EXPECT_TRUE(Near(read.vectors.view(), model.vectors.view(), 0)) << seed;
    }
  }
}

TEST(Formats, ReadTextAsItIsReallySaved) {
  for (const char* text : {"2 2\na 1 2 \nb 3 4e0 \n", "a 1 2\nb 3 4",
                           "\xEF\xBB\xBF"
                           "2 2\r\n\r\na\t1\t2\r\nb  +3 4\r\n\r\n",
                           "a 1 2\rb 3 4\r"}) {
    const Model model = Parse(text);
    EXPECT_THAT(model.vocabulary.Words(), ElementsAre("a", "b"));
    EXPECT_TRUE(Near(model.vectors.view(), MatrixOf({{1, 2}, {3, 4}}).view(), 0));
  }
  EXPECT_THAT(Parse("1 2\na 1 2\n<unk> 0 1e-60\n").vocabulary.Words(), ElementsAre("a", "<unk>"));
  EXPECT_THAT(Parse("a 1 2\n. . . 3 4\n").vocabulary.Words(), ElementsAre("a", ". . ."));
}

// The rows of a word2vec file, in text and in binary with and without line ends.
std::vector<std::string> FilesOf(const std::vector<std::string>& words) {
  std::vector<std::string> files(3, fmt::format("{} 2\n", words.size()));
  for (std::size_t row = 0; row < words.size(); ++row) {
    const std::array values = {static_cast<float>(row), 0.3F};
    const std::string bytes(reinterpret_cast<const char*>(values.data()), sizeof(values));
    files[0] += fmt::format("{} {} 0.3\n", words[row], row);
    files[1] += words[row] + ' ' + bytes + '\n';
    files[2] += words[row] + ' ' + bytes;
  }
  return files;
}

TEST(Formats, SkipAnOddWordWhereverItStandsAndSaySo) {
  for (const auto& [odd, kind] : {std::pair{"\xED\x95", "not UTF-8"},
                                  {"", "blank"},
                                  {" ", "blank"},
                                  {"\t", "blank"},
                                  {"a", "listed before"}}) {
    for (std::size_t place = odd == std::string("a") ? 1 : 0; place <= 3; ++place) {
      std::vector<std::string> words = {"a", "b", "c"};
      words.insert(words.begin() + std::ptrdiff_t(place), odd);
      for (const std::string& file : FilesOf(words)) {
        const Model model = Parse(file);
        ASSERT_THAT(model.vocabulary.Words(), ElementsAre("a", "b", "c")) << file;
        for (std::size_t row = 0; row < 3; ++row) {
          EXPECT_THAT(model.vectors.row(row), ElementsAre(row + (row >= place ? 1 : 0), 0.3F));
        }
        EXPECT_THAT(model.notes,
                    ElementsAre(HasSubstr(fmt::format(
                        "1 of 4 words as {}, starting with word number {}", kind, place + 1))));
      }
    }
  }
}

TEST(Formats, TrustTheHeadersWidth) {
  const std::vector<std::string> words = {"at home", "a", "route 66", "b", "new york", "c"};
  for (const std::string& file : FilesOf(words)) EXPECT_EQ(Parse(file).vocabulary.Words(), words);
  EXPECT_THAT(Parse("at home 1 2\n 0 0\na 3 4\na 5 6\n").vocabulary.Words(),
              ElementsAre("at home", "a"));
}

TEST(Formats, NameThePlaceAndCauseOfAFault) {
  EXPECT_THAT(Refusal("2 2\na 1 2\nb 3\n"), HasSubstr("a.vec:3: 'b' has 1 values, not 2"));
  EXPECT_THAT(Refusal("a 1 2\nb 3 4 5\n"), HasSubstr("a.vec:2: 'b' has 3 values, not 2"));
  EXPECT_THAT(Refusal("2 2\na 1 2 3\nb 3 4 5\n"), HasSubstr("a.vec:2: 'a' has 3 values, not 2"));
  EXPECT_THAT(Refusal("4 2\na 1 2\nb 1 2c 3 4\nd 5 6\n"), HasSubstr("a.vec:3: 'b' has 4 values"));
  EXPECT_THAT(Refusal("2 2\na 1 2\n5 3\n"), HasSubstr("a.vec:3: '5' has 1 values, not 2"));
  EXPECT_THAT(Refusal("1 3\n\xFF 1 2 3\n"), HasSubstr("no word that is UTF-8"));
  EXPECT_THAT(Refusal("a 1 2\nb nan 4\n"), HasSubstr("a.vec:2: 'b' has the value 'nan'"));
  EXPECT_THAT(Refusal("3 2\na 1.00 2.00\nb 3 4\n"), HasSubstr("claims 3 words, but there are 2"));
  EXPECT_THAT(Refusal("a 1 2\nb 0.123456 0.1"),
              HasSubstr("a.vec:2: the file ends within a number"));
  EXPECT_THAT(Refusal("a 1 2\nb 1 2c 3 4\n"), HasSubstr("a.vec:2: 'b' has 4 values"));
  EXPECT_THAT(Refusal("9000000000 300\na 1\n"), HasSubstr("the header claims 9000000000 words"));
  EXPECT_THAT(Refusal("some prose\n"), HasSubstr("a.vec:1: this is neither"));
  EXPECT_THAT(Refusal(""), HasSubstr("empty"));
  std::string fasttext = Bytes(FastTextExample(), ModelFormat::kFastText);
  fasttext[36] = 3;
  EXPECT_THAT(Refusal(fasttext), HasSubstr("supervised"));
}

TEST(Formats, RefuseABinaryFileThatIsCutAnywhere) {
  Rng rng({1});
  const std::string word2vec =
      Bytes(ModelOf({"a", "b"}, RandomMatrix(2, 5, rng)), ModelFormat::kWord2vecBinary);
  for (const std::string& whole : {word2vec.substr(0, word2vec.size() - 1),
                                   Bytes(FastTextExample(), ModelFormat::kFastText)}) {
    for (std::size_t size = 0; size < whole.size(); ++size) {
      EXPECT_THAT(Refusal(whole.substr(0, size)), HasSubstr("a.vec")) << size;
    }
  }
}

TEST(Formats, RefuseToWriteWhatTheyCouldNotReadBack) {
  const Model model = ModelOf({"new york"}, MatrixOf({{1, 2}}));
  EXPECT_THAT(ErrorFrom([&] { Bytes(model, ModelFormat::kWord2vecText); }),
              HasSubstr("'new york'"));
  EXPECT_THAT(Parse(Bytes(model, ModelFormat::kHdf5)).vocabulary.Words(), ElementsAre("new york"));
}

}  // namespace
}  // namespace wordshard
