// wordshard study.
#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "app/shared_options.h"
#include "wordshard/app/command.h"
#include "wordshard/base/progress.h"
#include "wordshard/base/strings.h"
#include "wordshard/base/version.h"
#include "wordshard/loading/corpus_loader.h"
#include "wordshard/store/atomic_file.h"
#include "wordshard/study/cell_scorer.h"
#include "wordshard/study/cell_trainer.h"
#include "wordshard/study/report.h"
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
    DeclareCorpus(option, corpus_paths_);
    option("data", data_, "DIR",
           "Where the paths of test sets and published vectors start. If no test is named, its "
           "similarity/ and analogy/ are used.");
    option("seeds", seeds_, {1, 1000}, "How many times to train each model.");
    option("output", output_, "DIR", "The folder for the models and the report.");
    option.Section("Text");
    text_.Declare(option);
    option.Section("Scoring");
    DeclareTestSets(option, test_paths_);
    tests_.options.DeclareScoring(option);
    option("map-words", map_words_, "WORD", "The words to draw on the report's map.");
    option("python", python_, "PROGRAM",
           "Draws the report; it needs numpy, scipy and matplotlib. By default, a python3 that "
           "has them.");
    option.Section("Running");
    resources_.Declare(option);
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
    if (corpus_paths_.empty()) throw Error("--corpus is missing.");
    if (output_.empty()) throw Error("--output is missing.");
    if (task_ >= tasks_) throw Error("--task counts from 0, so it must be below --tasks.");
    if (tasks_ > 1 && stage_ != Stage::kTrain) throw Error("--tasks is for --stage train.");
    MakeCells(0);  // Finds the config's faults now. The corpus's size comes later.
    PlaceTests();
    text_.rules.Resolve();
  }

  [[nodiscard]] FileUses Files() const override {
    FileUses files;
    ReadsText(files, corpus_paths_, text_);
    ReadsTestSets(files, test_paths_);
    for (const StudyCell& cell : cells_) files.Reads("vectors", cell.vectors);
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
    text_.rules.edition = world.Allreduce(static_cast<int>(text_.rules.edition), Reduction::kMin);
    preset_ = static_cast<Preset>(world.Allreduce(static_cast<int>(preset_), Reduction::kMax));
    Job job(world, resources_);
    Corpus corpus = LoadCorpus(job, corpus_paths_, text_);
    MakeCells(corpus.size);
    const StudyFolder folder{output_, OriginOf(corpus, text_)};
    CellTrainer trainer(job, corpus, folder);
    const std::vector<StudyRun> runs = PlanRuns(cells_);
    if (Does(Stage::kCount)) trainer.Count(runs);
    bool trained = true;
    for (std::size_t i = task_; Does(Stage::kTrain) && i < runs.size(); i += tasks_) {
      trained = trainer.Train(runs[i]) && trained;
    }
    if (!Does(Stage::kReport)) return trained ? EXIT_SUCCESS : EXIT_FAILURE;
    corpus.tokens = {};
    world.Together([&] {
      if (world.is_last()) Report(folder, corpus, job.threads(), clock);
    });
    return EXIT_SUCCESS;
  }

 private:
  enum class Stage { kAll, kCount, kTrain, kReport };
  [[nodiscard]] bool Does(Stage stage) const { return stage_ == Stage::kAll || stage_ == stage; }

  void MakeCells(std::uint64_t tokens) {
    cells_ = ExpandGrid(sections_, seeds_, preset_, tokens);
    for (StudyCell& cell : cells_) {
      if (cell.published()) cell.vectors = fs::path(data_) / cell.vectors;
    }
  }

  // Finds all that can be found wrong before the corpus is read.
  void Prepare() {
    LoadTests();
    ListCells();
    for (const std::string& path : corpus_paths_) {
      const fs::path within = fs::relative(fs::absolute(output_), fs::absolute(path));
      if (!fs::is_directory(path) || within.empty() || *within.begin() == "..") continue;
      throw Error("--output is within the corpus '{}', which would then hold the models.", path);
    }
    for (const char* name : {"models", "scores"}) {
      std::error_code reported_below;
      fs::create_directories(fs::path(output_) / name, reported_below);
      CheckWritable(fs::path(output_) / name / "trial");
    }
    FollowEarlierWork();
  }

  // A folder keeps the text rules and defaults that it was begun with, and so keeps its cells.
  void FollowEarlierWork() {
    const fs::path mark = fs::path(output_) / "models/begun-with-reference-defaults";
    bool followed = false;
    bool predates_presets = false;
    for (const auto& found : fs::directory_iterator(fs::path(output_) / "models")) {
      const fs::path& entry = found.path();
      const bool stopped = entry.extension() == ".checkpoint";
      const fs::path path = stopped ? entry / "checkpoint.h5" : entry;
      if (path.extension() != ".h5") continue;
      try {
        const Hdf5File file = Hdf5File::Open(path);
        Settings stored = file.ReadAttributes(stopped ? "identity" : "/");
        followed = followed || text_.rules.FollowEdition(stored);
        predates_presets |= stored.contains("method")
                                ? !stored.contains("preset")
                                : ToString(stored["wordshard_version"]).starts_with("0.1.");
      } catch (const Error&) {
        continue;  // Its own cell reports a damaged file.
      }
    }
    if (predates_presets && !fs::exists(mark))
      WriteWholeFile(mark, "");  // Checkpoints do not last.
    if (!fs::exists(mark)) return;
    preset_ = Preset::kReference;
    Say("this folder was begun with the defaults of --preset reference, and keeps them. For "
        "today's, "
        "put 'preset = tuned' in the config.");
  }

  void ListCells() const {
    for (auto cell = cells_.begin(); cell != cells_.end();) {
      const auto next = std::find_if(
          cell, cells_.end(), [&](const StudyCell& other) { return other.label != cell->label; });
      const char* file =
          fs::exists(cell->vectors) ? "is published" : "is missing, so this cell will fail";
      Say(cell->published() ? fmt::format("{}: '{}' {}", cell->label, cell->vectors, file)
                            : fmt::format("{}: {} seed(s)", cell->label, next - cell));
      cell = next;
    }
  }

  void PlaceTests() {
    const auto lists = {&test_paths_.either, &test_paths_.similarity, &test_paths_.analogy,
                        &test_paths_.synonyms};
    if (std::ranges::all_of(lists, [](const auto* paths) { return paths->empty(); })) {
      if (fs::exists(fs::path(data_) / "similarity")) test_paths_.similarity = {"similarity"};
      if (fs::exists(fs::path(data_) / "analogy")) test_paths_.analogy = {"analogy"};
    }
    for (std::vector<std::string>* paths : lists) {
      for (std::string& path : *paths) path = fs::path(data_) / path;
    }
  }

  void LoadTests() {
    tests_.sets = TestSets::Load(test_paths_);
    if (tests_.sets.empty()) {
      throw Error(
          "there are no test sets. Name some, or give --data a folder with similarity/ or "
          "analogy/.");
    }
    for (const std::string& note : tests_.sets.notes) Say(note);
    std::string words = Join(map_words_, " ");
    std::ranges::replace(words, ',', ' ');
    if (!IsValidUtf8(words)) throw Error("--map-words is not valid UTF-8.");
    Tokenizer({}).Split(words, [&](std::string_view word) { tests_.map_words.emplace_back(word); });
  }

  void Report(const StudyFolder& folder, const Corpus& corpus, int threads,
              const Stopwatch& clock) const {
    CellScorer scorer(folder, cells_, corpus.vocabulary, tests_, threads);
    std::vector<std::string> entries(cells_.size());
    std::ranges::transform(cells_, entries.begin(),
                           [&](const StudyCell& cell) { return scorer.Describe(cell); });
    // Without their folders, so that a report can be shared.
    std::vector<std::string> names;
    names.reserve(corpus_paths_.size());
    for (const std::string& path : corpus_paths_) {
      names.push_back(fs::path(path.substr(0, path.find_last_not_of('/') + 1)).filename());
    }
    JsonObject study({{"name", fs::path(config_path_).stem().string()},
                      {"version", Version()},
                      {"corpus", Join(names, ", ")},
                      {"tokens", static_cast<std::int64_t>(corpus.size)},
                      {"words", static_cast<std::int64_t>(scorer.words())}});
    WriteWholeFile(folder.PathOf("study.json"), study.AddJson("cells", JsonList(entries)).text());
    Say(fmt::format("trained and scored after {}", FormatDuration(clock.seconds())));
    WriteReport(python_.empty() ? DefaultPython() : python_, output_);
    Say(fmt::format("wrote '{}'", folder.PathOf("report.html")));
    if (scorer.failures() == 0) return;
    throw Error("{} of {} cells failed. The report lists them, and compares the rest.",
                scorer.failures(), cells_.size());
  }

  std::string config_path_;
  std::vector<std::string> corpus_paths_;
  std::string data_ = ".";
  int seeds_ = 3;
  std::string output_;
  TextOptions text_;
  TestPaths test_paths_;
  std::vector<std::string> map_words_;
  std::string python_;
  ResourceOptions resources_;
  Stage stage_ = Stage::kAll;
  int tasks_ = 1;
  int task_ = 0;

  std::vector<ConfigSection> sections_;
  Preset preset_ = Preset::kTuned;  // For the cells that name none.
  std::vector<StudyCell> cells_;
  StudyTests tests_;
};

}  // namespace

std::unique_ptr<Command> MakeStudyCommand() { return std::make_unique<StudyCommand>(); }

}  // namespace wordshard
