#include "wordshard/base/options.h"

#include <gmock/gmock.h>

#include "support/files.h"

namespace wordshard {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Example {
  enum class Loss { kNegative, kHierarchical };
  int dim = 100;
  int negative = 5;
  std::int64_t min_count = 5;
  double rate = 0;
  bool lowercase = false;
  Loss loss = Loss::kNegative;
  ByteSize memory;
  std::vector<std::string> corpus;
  OptionSet option;

  explicit Example(const std::vector<std::string>& arguments) {
    option("dim", dim, {1, 1000}, "Size.");
    option("negative", negative, {1, 1000}, "Draws.");
    option.Hint("negative=0", "--loss hierarchical");
    option("min-count", min_count, {1, 1'000'000}, "Least.");
    option("learning-rate", rate, {1e-9, 10}, "Rate.");
    option("lowercase", lowercase, "Fold.");
    option.Choice("loss", loss, {"negative", "hierarchical"}, "Loss.");
    option("memory", memory, "Cap.");
    option("corpus", corpus, "PATH", "Text.");
    option.AcceptConfigFile();
    option.Parse(arguments);
  }
};

std::string Refusal(const std::vector<std::string>& arguments) {
  return ErrorFrom([&] { const Example example(arguments); });
}

TEST(Options, ReadEveryKindOfValue) {
  const Example example({"--corpus", "a", "b c", "--dim=7", "--lowercase", "--loss", "Hierarchical",
                         "--memory", "1.5K", "--min-count", "2e3", "--learning-rate", "0.5"});
  EXPECT_THAT(example.corpus, ElementsAre("a", "b c"));
  const Settings values = example.option.Values();
  EXPECT_EQ(values.at("dim"), Setting(7));
  EXPECT_EQ(values.at("lowercase"), Setting(1));
  EXPECT_EQ(values.at("loss"), Setting("hierarchical"));
  EXPECT_EQ(values.at("memory"), Setting(1536));
  EXPECT_EQ(values.at("min_count"), Setting(2000));
  EXPECT_EQ(values.at("learning_rate"), Setting(0.5));
  EXPECT_FALSE(example.option.given("negative"));
}

TEST(Options, RefuseValuesThatDoNotFit) {
  for (const char* value : {"0", "1001", "-3", "2.5", "ten", "1e99", "nan"}) {
    EXPECT_THAT(Refusal({"--dim", value}), HasSubstr("--dim takes a whole number from 1 to 1000"));
  }
  EXPECT_THAT(Refusal({"--learning-rate", "nan"}), HasSubstr("a number from"));
  EXPECT_THAT(Refusal({"--memory", "256"}), HasSubstr("with a unit"));
  EXPECT_THAT(Refusal({"--loss", "hs"}), HasSubstr("one of negative, hierarchical"));
  EXPECT_THAT(Refusal({"--dim"}), HasSubstr("--dim"));
  EXPECT_THAT(Refusal({"--dim", "--lowercase"}), HasSubstr("--dim"));
  EXPECT_THAT(Refusal({"stray"}), HasSubstr("'stray' belongs to no option"));
}

TEST(Options, NameOursForAPeersFlagOrASlip) {
  EXPECT_THAT(Refusal({"--corpus", "a", "-size", "3"}), HasSubstr("use --dim"));
  EXPECT_THAT(Refusal({"-minCount", "3"}), HasSubstr("use --min-count"));
  EXPECT_THAT(Refusal({"-iter", "3"}), HasSubstr("use --epochs"));
  EXPECT_THAT(Refusal({"--lowrcase"}), HasSubstr("use --lowercase"));
  EXPECT_THAT(Refusal({"--negative", "0"}), HasSubstr("--loss hierarchical"));
}

TEST(Options, ReadAConfigFileAsPeopleTypeItButLetTheCommandLineWin) {
  const TemporaryFolder folder;
  const std::string path = folder.Write(
      "a.ini",
      "\xEF\xBB\xBF; note\r\n[Training]\r\n\r\nDim = 9 # why\r\nmin_count=2\r\nlowercase = Yes\r\n"
      "corpus = \"my text\"\r\ncorpus = more\r\n");
  const Example example({"--config", path, "--min-count", "3"});
  EXPECT_EQ(example.dim, 9);
  EXPECT_EQ(example.min_count, 3);
  EXPECT_TRUE(example.lowercase);
  EXPECT_THAT(example.corpus, ElementsAre("my text", "more"));
  EXPECT_THAT(Example({"--config", path, "--corpus", "x"}).corpus, ElementsAre("x"));
  EXPECT_EQ(Example({"--config", folder.Write("b.ini", "# note\rdim =\u00A08\r")}).dim, 8);
}

TEST(Options, PlaceAConfigFilesFaults) {
  const TemporaryFolder folder;
  const auto refusal = [&](const char* text) {
    return Refusal({"--config", folder.Write("a.ini", text)});
  };
  EXPECT_THAT(refusal("dim = 3\ndimm = 4\n"), HasSubstr("a.ini:2: there is no option --dimm"));
  EXPECT_THAT(refusal("dim = 3\n\ndim = 4\n"), HasSubstr("a.ini:3: dim is set twice"));
  EXPECT_THAT(refusal("dim 3\n"), HasSubstr("a.ini:1: this line is not"));
  EXPECT_THAT(Refusal({"--config", folder / "none"}), HasSubstr("No such file"));
}

TEST(Options, ShowOnlyRealDefaultsInHelp) {
  const std::string help = Example({}).option.Help();
  EXPECT_THAT(help, HasSubstr("Size. Default: 100."));
  EXPECT_THAT(help, HasSubstr("Rate.\n"));
}

}  // namespace
}  // namespace wordshard
