// wordshard train.
#include <cstdlib>
#include <filesystem>

#include "app/shared_options.h"
#include "wordshard/app/command.h"
#include "wordshard/base/machine.h"
#include "wordshard/base/strings.h"
#include "wordshard/eval/evaluation.h"
#include "wordshard/loading/corpus_loader.h"
#include "wordshard/model/formats.h"
#include "wordshard/training/training.h"

namespace wordshard {
namespace {

class TrainCommand : public Command {
 public:
  void Declare(OptionSet& option) override {
    recipe_.DeclareMethod(option);
    DeclareCorpus(option, corpus_paths_);
    option("counts", counts_path_, "FILE",
           fmt::format("A file from 'count', in place of a corpus, for {}.", CountingFamilies())
               .c_str());
    option("output", output_, "MODEL.h5", "Where to write the model.");
    option.Required();
    option("init", start_path_, "VECTORS",
           "Start from this model. Its words stay, and new ones join them.");
    option("freeze", freeze_, "Keep the vectors of the words of --init, and train only new words.");
    option.AcceptConfigFile();
    option.Section("Text");
    text_.Declare(option);
    recipe_.options.Declare(option);
    option.Section("Running");
    resources_.Declare(option);
    option.Choice(
        "model-per", model_per_, {"node", "rank"},
        fmt::format("Which ranks share one copy of the model, for {}.", StreamingFamilies())
            .c_str());
    checkpoint_.Declare(option);
    option("log", log_path_, "FILE", "Append loss, speed, traffic and waiting as JSON lines.");
    option("dry-run", dry_run_, "Read the corpus, print the plan and what it needs, and stop.");
    option.Section("Evaluation after training");
    DeclareTestSets(option, test_paths_);
    eval_.Declare(option);
  }

  void Settle(OptionSet& /*parsed*/) override { text_.rules.Resolve(); }

  [[nodiscard]] FileUses Files() const override {
    using enum FileUses::Writing;
    FileUses files;
    ReadsText(files, corpus_paths_, text_);
    ReadsTestSets(files, test_paths_);
    files.Reads("--counts", counts_path_).Reads("--init", start_path_).Writes("--output", output_);
    if (Hdf5File::IsHdf5(start_path_)) files.MayReplace("--init");
    files.Writes("--log", log_path_, kAppends).Writes("--checkpoint", checkpoint_.folder, kManages);
    if (checkpoint_.folder.empty()) return files;
    const std::string stem = checkpoint_.folder + "/checkpoint";
    for (const char* ending : {".h5", ".finished", ".lock"}) {
      files.Writes("--checkpoint", stem + ending, kManages);
    }
    if (counts_path_.empty()) files.Writes("--checkpoint", stem + "-counts.h5", kManages);
    return files;
  }

  int Run(const OptionSet& parsed) override {
    const Stopwatch clock;
    const Communicator world = Communicator::World();
    Job job(world, resources_);
    world.Together([&] { Prepare(parsed, job); });
    std::optional<Checkpoints> checkpoints;
    if (!dry_run_) checkpoints.emplace(job, checkpoint_);
    world.Together([&] {
      if (!checkpoints || checkpoints->resumed() == nullptr) return;
      const Settings identity = checkpoints->resumed()->ReadAttributes("identity");
      text_.rules.FollowEdition(identity);
      if (!parsed.given("preset")) recipe_.options.common.preset = PresetOf(identity);
    });
    const RunLog log(job, dry_run_ ? "" : log_path_);

    std::optional<Corpus> corpus;
    const TrainingData data = LoadData(job, corpus);
    recipe_.FillDefaults(data.tokens());
    const Training training{job, recipe_, data, model_per_};
    if (dry_run_) {
      const Footprint footprint = training.Plan(!checkpoint_.folder.empty());
      const std::string plan = DescribePlan(job, footprint);
      if (world.is_coordinator()) {
        if (corpus)
          Print(fmt::format("{:<20}{}, with {} tokens to train on\n", "shards:", corpus->shards,
                            corpus->size));
        Print(plan);
      }
      CheckFits(job, footprint);
      return EXIT_SUCCESS;
    }
    std::optional<Hdf5File> file = training.Train(*checkpoints, log, output_);
    corpus.reset();
    start_.reset();
    world.Together([&] {
      if (!file) return;
      Finish(*file, job.threads());
      checkpoints->MarkFinished();
    });
    job.Say(fmt::format("wrote '{}' after {}", output_, FormatDuration(clock.seconds())));
    return EXIT_SUCCESS;
  }

 private:
  // Finds all that can be found wrong before the corpus is read.
  void Prepare(const OptionSet& parsed, const Job& job) {
    if (corpus_paths_.empty() == counts_path_.empty()) {
      throw Error("give either --corpus or, for {}, --counts.", CountingFamilies());
    }
    if (!recipe_.method().trains_on_counts() && !counts_path_.empty()) {
      throw Error("{} trains on text, so it needs --corpus, not --counts.", recipe_.method().name);
    }
    if (freeze_ && start_path_.empty()) throw Error("--freeze needs --init.");
    if (!start_path_.empty()) {
      start_ =
          LoadModel(start_path_, ModelParts::kAll, [&](std::string_view note) { job.Say(note); });
      FollowStartingModel(parsed);
    }
    if (!counts_path_.empty()) {
      counts_.emplace(counts_path_);
      FollowCounts(parsed);
    }
    recipe_.Check();
    WarnOfUnusedOptions(parsed, job);
    if (!job.world().is_last()) return;
    test_sets_ = TestSets::Load(test_paths_);
    for (const std::string& note : test_sets_.notes) Say(note);
  }

  // An option that a file settles may be left out, but not contradicted.
  template <class Value>
  static void Follow(const OptionSet& parsed, const char* name, Value& ours, Value theirs,
                     const std::string& path) {
    if (parsed.given(name) && ours != theirs) {
      throw Error("--{} differs from what '{}' was made with. Leave it out.", name, path);
    }
    ours = theirs;
  }

  void FollowStartingModel(const OptionSet& parsed) {
    text_.rules.FollowModel(parsed, start_->settings, start_path_);
    Settings asked = SettingsOf(recipe_.options);
    OptionSet declared;
    recipe_.options.Declare(declared);
    for (const auto& [key, value] : recipe_.SettledBy({&*start_, freeze_})) {
      Follow(parsed, OptionName(key).c_str(), asked[key], value, start_path_);
      declared.Set(key, ToString(value));
    }
  }

  void FollowCounts(const OptionSet& parsed) {
    const CountsShape& shape = counts_->shape();
    MethodOptions& options = recipe_.options;
    Follow(parsed, "block-size", options.counting.block_size, shape.counting.block_size,
           counts_path_);
    if (shape.window == 0 && (parsed.given("window") || parsed.given("weighting"))) {
      throw Error(
          "'{}' came from another program's records, so its window and weighting are fixed.",
          counts_path_);
    }
    if (shape.window > 0) SetIfOpen(options.common.window, shape.window);
    if (!parsed.given("weighting")) options.counting.weighting = shape.counting.weighting;
    text_.CheckAgainstCounts(parsed, counts_->origin(), counts_path_);
    for (WordId id = 0; start_ && id < start_->vocabulary.size(); ++id) {
      const std::string_view word = start_->vocabulary.word(id);
      if (counts_->vocabulary().Find(word)) continue;
      throw Error("'{}' lacks the word '{}' of --init. Train from --corpus, which keeps them all.",
                  counts_path_, word);
    }
  }

  void WarnOfUnusedOptions(const OptionSet& parsed, const Job& job) const {
    const Settings used = recipe_.Used();
    for (const auto& [key, value] : SettingsOf(recipe_.options)) {
      const std::string name = OptionName(key);
      if (used.contains(key) || !parsed.given(name)) continue;
      job.Say(fmt::format("warning: --{} has no effect on {}", name, recipe_.method().name));
    }
  }

  TrainingData LoadData(Job& job, std::optional<Corpus>& corpus) const {
    TrainingData data{.start = {start_ ? &*start_ : nullptr, freeze_, !counts_}};
    if (counts_) {
      data.counts = &*counts_;
      data.origin = counts_->origin();
    } else {
      corpus = LoadCorpus(job, corpus_paths_, text_, start_ ? &start_->vocabulary : nullptr);
      data.corpus = &*corpus;
      data.origin = OriginOf(*corpus, text_);
      data.origin["init"] = "none";
    }
    if (start_) data.origin["init"] = Identify(*start_) + (freeze_ ? ", frozen" : "");
    return data;
  }

  void Finish(Hdf5File& file, int threads) const {
    if (!corpus_paths_.empty()) file.WriteAttributes({{"corpus", Join(corpus_paths_, "\n")}});
    std::string report;
    std::string failure;
    try {
      if (!test_sets_.empty()) report = Evaluate(file, threads);
    } catch (const std::exception& error) {
      failure = Explain(error);
    }
    file.Commit();
    if (!failure.empty())
      throw Error("wrote '{}', but could not evaluate it: {}", output_, failure);
    Print(report);
  }

  std::string Evaluate(Hdf5File& file, int threads) const {
    // A block method's model may be larger than any one node. Being killed now would lose it.
    const std::vector<std::uint64_t> shape = file.Shape("vectors");
    if (Matrix::Bytes(shape[0], shape[1]) > MemoryLimit() / 4 * 3) {
      throw Error("its vectors do not fit in this node's memory. Run 'eval' on a larger one.");
    }
    const Lexicon lexicon(Model::Read(file, eval_.parts()), eval_.case_rule);
    const auto evaluation = Evaluation::Run(lexicon, test_sets_, eval_, threads);
    evaluation.Write(file);
    return evaluation.Text();
  }

  [[nodiscard]] std::string Identify(const Model& start) const {
    const std::span<const float> values = start.vectors.view().padded();
    const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size_bytes());
    return fmt::format("{} (checksum {:016x})",
                       std::filesystem::path(start_path_).filename().string(), StableHash(bytes));
  }

  Recipe recipe_;
  std::vector<std::string> corpus_paths_;
  std::string counts_path_;
  std::string output_;
  std::string start_path_;
  bool freeze_ = false;
  TextOptions text_;
  ResourceOptions resources_;
  ModelPer model_per_ = ModelPer::kNode;
  CheckpointOptions checkpoint_;
  std::string log_path_;
  bool dry_run_ = false;
  TestPaths test_paths_;
  EvalOptions eval_;

  std::optional<Model> start_;
  std::optional<CountsFile> counts_;
  TestSets test_sets_;
};

}  // namespace

std::unique_ptr<Command> MakeTrainCommand() { return std::make_unique<TrainCommand>(); }

}  // namespace wordshard
