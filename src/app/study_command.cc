// wordshard study.
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "app/shared_options.h"
#include "wordshard/app/command.h"
#include "wordshard/base/progress.h"
#include "wordshard/base/strings.h"
#include "wordshard/store/atomic_file.h"
#include "wordshard/study/cell_scorer.h"
#include "wordshard/study/earlier_work.h"
#include "wordshard/study/kept_settings.h"
#include "wordshard/study/report.h"
#include "wordshard/study/side_by_side.h"
#include "wordshard/text/input_files.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

namespace fs = std::filesystem;

class StudyCommand : public Command {
 public:
  void Declare(OptionSet& option) override {
    option("config", config_path_, "CONFIG",
           "The grid. Above its sections it may set the options below.");
    option.Positional();
    option.Required();
    option("data", data_, "DIR",
           "Where the paths of test sets and published vectors start; by default, the current "
           "folder. If no test is named, its similarity/ and analogy/ are used, if it has them.");
    option("seeds", defaults_.seeds, {1, 1000}, "How many times to train each model.");
    option("output", output_, "DIR", "The folder for the models and the report.");
    defaults_.text.Declare(option);
    option.Section("Scoring");
    DeclareTestSets(option, test_paths_);
    tests_.options.DeclareScoring(option);
    option("map-words", map_words_, "WORD", "The words to draw on the report's map.");
    option("python", python_, "PROGRAM",
           "Draws the report; it needs numpy, scipy and matplotlib. By default, a python3 that "
           "has them.");
    option.Section("Running");
    resources_.Declare(option);
    option("side-by-side", side_by_side_, {1, 4096},
           "Train at most this many cells at once. By default, as many as the corpus's size and "
           "the memory allow.");
    option.Choice("stage", stage_, {"all", "count", "train", "report"},
                  "The part to do, in a job array.");
    option("tasks", tasks_, {1, 1'000'000}, "How many jobs share the stage 'train'.");
    option("task", task_, {0, 999'999}, "Which of them this is, from 0.");
  }

  void Settle(OptionSet& parsed) override {
    sections_ = ReadConfigFile(config_path_);
    std::vector<ConfigEntry> own = sections_[0].entries;
    std::erase_if(own, IsModelSetting);
    parsed.Apply(own);
    std::erase_if(sections_[0].entries, [&](const ConfigEntry& entry) {
      return IsModelSetting(entry) && parsed.given(entry.name);  // The command line wins.
    });
    if (output_.empty()) throw Error("--output is missing.");
    if (task_ >= tasks_) throw Error("--task counts from 0, so it must be below --tasks.");
    if (tasks_ > 1 && stage_ != Stage::kTrain) throw Error("--tasks is for --stage train.");
    grid_.texts = ExpandGrid(sections_, defaults_).texts;
    MakeCells({});
    PlaceTests(parsed.given("data"));
    for (StudyText& text : grid_.texts) text.options.rules.Resolve();
  }

  [[nodiscard]] FileUses Files() const override {
    FileUses files;
    for (const StudyText& text : grid_.texts) ReadsText(files, text.paths, text.options);
    ReadsTestSets(files, test_paths_);
    for (const StudyCell& cell : grid_.cells) files.Reads("vectors", cell.vectors);
    for (const char* name : {"study.json", "report.html", "results.csv", "cells.csv",
                             "comparisons.csv", "tables.md", "tables.tex"}) {
      files.Writes("--output", fs::path(output_) / name, FileUses::Writing::kManages);
    }
    return files;
  }

  int Run(const OptionSet& /*parsed*/) override {
    const Stopwatch clock;
    const Communicator world = Communicator::World();
    world.Together([&] {
      if (world.is_last()) Prepare();
    });
    for (StudyText& text : grid_.texts) {
      std::int64_t& edition = text.options.rules.edition;
      edition = world.Allreduce(static_cast<int>(edition), Reduction::kMin);
    }
    defaults_.preset =
        static_cast<Preset>(world.Allreduce(static_cast<int>(defaults_.preset), Reduction::kMax));
    Job job(world, resources_);
    folder_.path = output_;
    while (texts_.size() < grid_.texts.size()) TakeNextText(job);
    if (Does(Stage::kTrain)) {
      const std::vector<StudyRun> runs = PlanRuns(grid_.cells, folder_.origins);
      std::vector<StudyRun> share;
      for (std::size_t i = task_; i < runs.size(); i += tasks_) share.push_back(runs[i]);
      const bool trained = TrainRuns(job, resources_, side_by_side_, share, folder_, texts_);
      if (!trained && !Does(Stage::kReport)) return EXIT_FAILURE;
    }
    world.Together([&] {
      if (world.is_last() && Does(Stage::kReport)) Report(job.threads(), clock);
    });
    return EXIT_SUCCESS;
  }

 private:
  enum class Stage { kAll, kCount, kTrain, kReport };
  [[nodiscard]] bool Does(Stage stage) const { return stage_ == Stage::kAll || stage_ == stage; }

  void MakeCells(std::span<const std::uint64_t> tokens) {
    grid_.cells = ExpandGrid(sections_, defaults_, tokens).cells;
    for (StudyCell& cell : grid_.cells) {
      if (cell.published()) cell.vectors = fs::path(data_) / cell.vectors;
    }
  }

  // Collective. The stage that counts reads the text, and leaves the others all that they need.
  void TakeNextText(Job& job) {
    const std::size_t number = texts_.size();
    SavedText& text = texts_.emplace_back(output_, grid_.texts[number]);
    std::optional<Corpus> corpus;
    if (Does(Stage::kCount) || !text.Open(job)) {
      if (grid_.texts.size() > 1) job.Say("text: " + grid_.texts[number].label);
      corpus = text.Read(job);
    }
    folder_.origins.push_back(text.origin());
    std::vector<std::uint64_t> tokens(texts_.size());
    std::ranges::transform(texts_, tokens.begin(), &SavedText::size);
    MakeCells(tokens);
    for (const std::string& note : KeepEarlierSettings(job.world(), grid_, folder_)) {
      if (texts_.size() == grid_.texts.size()) job.Say(note);
    }
    if (!corpus || stage_ == Stage::kReport) return;

    std::vector<StudyRun> runs = PlanRuns(grid_.cells, folder_.origins);
    std::erase_if(runs, [&](const StudyRun& run) {
      return run.cell->text != number ||
             OnLastRank(job.world(), [&] { return fs::exists(folder_.ModelOf(*run.cell)); });
    });
    const auto needs_tokens = [](const StudyRun& run) { return !run.cell->recipe.CountsNeeded(); };
    if (std::ranges::any_of(runs, needs_tokens)) text.SaveTokens(job, *corpus);
    if (Does(Stage::kCount)) CountForRuns(job, *corpus, runs, folder_);
  }

  // Finds all that can be found wrong before the corpus is read.
  void Prepare() {
    LoadTests();
    ListCells();
    CheckCorpora();
    for (const char* name : {"models", "scores", "texts"}) {
      std::error_code reported_below;
      fs::create_directories(fs::path(output_) / name, reported_below);
      CheckWritable(fs::path(output_) / name / "trial");
    }
    defaults_.preset = FollowEarlierWork(output_, grid_.texts);
  }

  void CheckCorpora() const {
    std::set<std::string> pipes;
    for (const StudyText& text : grid_.texts) {
      std::ignore = ListCorpus(text.paths);  // So that the last of many is not missed hours later.
      for (const std::string& path : text.paths) {
        if ((path == "-" || fs::is_fifo(path)) && !pipes.insert(path).second) {
          throw Error("the study reads '{}' in several ways, so it cannot be a pipe.", path);
        }
        const fs::path within = fs::relative(fs::absolute(output_), fs::absolute(path));
        if (!fs::is_directory(path) || within.empty() || *within.begin() == "..") continue;
        throw Error("--output is within the corpus '{}', which would then hold the models.", path);
      }
    }
  }

  void ListCells() const {
    for (const std::span<const StudyCell> seeds : grid_.Models()) {
      const StudyCell& cell = seeds[0];
      const char* file =
          fs::exists(cell.vectors) ? "is published" : "is missing, so this cell will fail";
      Say(cell.published() ? fmt::format("{}: '{}' {}", cell.label, cell.vectors, file)
                           : fmt::format("{}: {} seed(s)", cell.label, seeds.size()));
    }
  }

  void PlaceTests(bool data_given) {
    const auto lists = {&test_paths_.either, &test_paths_.similarity, &test_paths_.analogy,
                        &test_paths_.synonyms};
    if (std::ranges::all_of(lists, [](const auto* paths) { return paths->empty(); })) {
      if (fs::exists(fs::path(data_) / "similarity")) test_paths_.similarity = {"similarity"};
      if (fs::exists(fs::path(data_) / "analogy")) test_paths_.analogy = {"analogy"};
      if (data_given && !fs::is_directory(data_))
        throw Error("--data '{}' is not a folder.", data_);
    }
    for (std::vector<std::string>* paths : lists) {
      for (std::string& path : *paths) path = fs::path(data_) / path;
    }
  }

  void LoadTests() {
    tests_.sets = TestSets::Load(test_paths_);
    if (tests_.sets.empty()) {
      Say("there are no test sets, so the report will have stability and cost. For scores, name "
          "some, or give --data a folder with similarity/ or analogy/.");
    }
    for (const std::string& note : tests_.sets.notes) Say(note);
    std::string words = Join(map_words_, " ");
    std::ranges::replace(words, ',', ' ');
    if (!IsValidUtf8(words)) throw Error("--map-words is not valid UTF-8.");
    Tokenizer({}).Split(words, [&](std::string_view word) { tests_.map_words.emplace_back(word); });
  }

  void Report(int threads, const Stopwatch& clock) const {
    const std::size_t failures =
        ScoreCells(fs::path(config_path_).stem(), grid_, folder_, texts_, tests_, threads);
    if (failures == 0) std::ranges::for_each(texts_, &SavedText::DropTokens);
    Say(fmt::format("trained and scored after {}", FormatDuration(clock.seconds())));
    WriteReport(python_.empty() ? DefaultPython() : python_, output_);
    Say(fmt::format("wrote '{}'", folder_.PathOf("report.html")));
    if (failures == 0) return;
    throw Error("{} of {} cells failed. The report lists them, and compares the rest.", failures,
                grid_.cells.size());
  }

  std::string config_path_;
  GridDefaults defaults_;
  std::string data_;
  std::string output_;
  TestPaths test_paths_;
  std::vector<std::string> map_words_;
  std::string python_;
  ResourceOptions resources_;
  int side_by_side_ = 0;
  Stage stage_ = Stage::kAll;
  int tasks_ = 1;
  int task_ = 0;

  std::vector<ConfigSection> sections_;
  Grid grid_;
  StudyFolder folder_;
  std::vector<SavedText> texts_;  // Of the grid, as far as they have been read.
  StudyTests tests_;
};

}  // namespace

std::unique_ptr<Command> MakeStudyCommand() { return std::make_unique<StudyCommand>(); }

}  // namespace wordshard
