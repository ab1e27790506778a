#include "wordshard/study/grid.h"

#include <gmock/gmock.h>

#include "support/files.h"
#include "wordshard/study/cell_trainer.h"

namespace wordshard {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Grid GridOf(const std::string& config, int seeds = 1, std::span<const std::uint64_t> tokens = {}) {
  const TemporaryFolder folder;
  const GridDefaults defaults{.text = {.paths = {"given/text"}}, .seeds = seeds};
  return ExpandGrid(ReadConfigFile(folder.Write("s.ini", config)), defaults, tokens);
}

std::vector<StudyCell> Cells(const std::string& config, int seeds = 1) {
  return GridOf(config, seeds).cells;
}

std::vector<std::string> Each(std::string StudyCell::*name, const std::string& config) {
  std::vector<std::string> names;
  for (const StudyCell& cell : Cells(config)) names.push_back(cell.*name);
  return names;
}

TEST(Grid, TakesEveryCombinationAndNamesWhatVaries) {
  const std::string config =
      "dim = 8, 16\r\nlowercase = true\r\n[A]\r\nMethod = cbow\r\nwindow = 1 2,2\r\n[B]\nvectors = "
      "a, b.vec";
  EXPECT_THAT(Each(&StudyCell::label, config),
              ElementsAre("A, dim 8, window 1", "A, dim 16, window 1", "A, dim 8, window 2",
                          "A, dim 16, window 2", "B"));
  EXPECT_THAT(Each(&StudyCell::line, config),
              ElementsAre("A, dim 8", "A, dim 16", "A, dim 8", "A, dim 16", "B"));
  EXPECT_EQ(Cells(config).back().vectors, "a, b.vec");
}

TEST(Grid, JoinsSectionsOfOneNameIntoALine) {
  EXPECT_THAT(Each(&StudyCell::line,
                   "method = glove\n[A]\nwindow = 1\ndim = 5\n[A]\nwindow = 2\ndim = 10\n"),
              ElementsAre("A", "A"));
}

TEST(Grid, CountsSeedsOnFromTheGivenOne) {
  std::vector<std::int64_t> seeds;
  for (const StudyCell& cell :
       Cells("[A]\nmethod = cbow\nseed = 7\n[B]\nmethod = swivel\nseeds = 1", 3)) {
    seeds.push_back(cell.recipe.options.common.seed);
  }
  EXPECT_THAT(seeds, ElementsAre(7, 8, 9, 1));
}

TEST(Grid, VariesTheCorpusAndHowItIsRead) {
  const std::string config =
      "method = cbow\n[A]\ncorpus = old/my text, new/my text\nmin-count = 1, 2\n[B]\n[C]\n";
  EXPECT_THAT(
      Each(&StudyCell::label, config),
      ElementsAre("A, corpus old/my text, min-count 1", "A, corpus old/my text, min-count 2",
                  "A, corpus new/my text, min-count 1", "A, corpus new/my text, min-count 2", "B",
                  "C"));
  const Grid grid = GridOf(config);
  ASSERT_EQ(grid.texts.size(), 5U);
  EXPECT_THAT(grid.texts[2].paths, ElementsAre("new/my text"));
  EXPECT_THAT(grid.texts[grid.cells.back().text].paths, ElementsAre("given/text"));
}

TEST(Grid, JoinsLinesOfPathsAndHidesTheirFolders) {
  const Grid grid = GridOf("[A]\nmethod = cbow\ncorpus = /home/me/a/\ncorpus = \"b\", \"c d\"\n");
  ASSERT_EQ(grid.texts.size(), 2U);
  EXPECT_THAT(grid.texts[1].paths, ElementsAre("/home/me/a/", "c d"));
  EXPECT_EQ(grid.cells[0].label, "A, corpus a + b");
  EXPECT_EQ(Cells("[A]\nmethod = cbow\nlowercase = no, yes\n")[1].label, "A, lowercase true");
}

TEST(Grid, NamesTheValuesOfAMethodsSwitches) {
  EXPECT_THAT(Each(&StudyCell::label, "[A]\nmethod = wove\nresample = 0, 1\n"),
              ElementsAre("A, resample false", "A, resample true"));
  const Grid grid = GridOf("[A]\nmethod = wove\nsplit-dim = yes\n");
  EXPECT_EQ(grid.SettingsOfCell(grid.cells[0]).at("split_dim"), Setting("true"));
}

TEST(Grid, GivesEachTextTheDefaultsOfItsSize) {
  const std::vector<std::uint64_t> tokens = {1000, 100'000'000};
  const auto cells = GridOf("[A]\nmethod = glove\ncorpus = small, large\n", 1, tokens).cells;
  EXPECT_GT(cells[0].recipe.options.common.epochs, cells[1].recipe.options.common.epochs);
}

TEST(Grid, PlacesItsFaults) {
  const auto refusal = [](const std::string& config) { return ErrorFrom([&] { Cells(config); }); };
  EXPECT_THAT(refusal("dim = 5\n"), HasSubstr("it has no models"));
  EXPECT_THAT(refusal("\n[A]\ndim = 5\n"), HasSubstr("s.ini:2: this section needs either"));
  EXPECT_THAT(refusal("[A]\nmethod = cbow\nwindow = 1, x\n"), HasSubstr("s.ini:3: --window takes"));
  EXPECT_THAT(refusal("[A]\nvectors = a\nmin-count = 1\n"), HasSubstr("read no text"));
  EXPECT_THAT(refusal("[A]\nmethod = cbow\nsample = 0,001\n"), HasSubstr("decimal point"));
  EXPECT_THAT(refusal("[A]\nmethod = cbow\nseed = 1, 2\n"), HasSubstr("takes one number"));
  EXPECT_EQ(Cells("method = cbow\n[A]\n[B]\nvectors = b.vec\n").size(), 2U);
}

TEST(PlanRuns, TrainsOnceOnTwoCopiesOfAText) {
  const auto cells = Cells("[A]\nmethod = cbow\ncorpus = a, b, copy of a\n");
  const std::vector<Settings> origins = {{{"text", "a"}}, {{"text", "b"}}, {{"text", "a"}}};
  EXPECT_EQ(PlanRuns(cells, origins).size(), 2U);
}

TEST(PlanRuns, TrainsWoveOnceForAllItsWindowsUnlessItsDimensionIsSplit) {
  const auto cells = Cells(
      "window = 1, 3, 2\n[A]\nmethod = wove\nsplit-dim = false, true\n[B]\nmethod = "
      "glove\n[C]\nmethod = glove\n");
  const std::vector<StudyRun> runs = PlanRuns(cells, {});
  ASSERT_EQ(runs.size(), 1U + 3 + 3);
  EXPECT_EQ(runs[0].cell->recipe.options.common.window, 3);
  EXPECT_EQ(runs[0].parts.size(), 2U);
}

}  // namespace
}  // namespace wordshard
