#include "wordshard/training/training.h"

#include <filesystem>
#include <memory>

#include "training/drivers.h"
#include "training/settled_options.h"
#include "wordshard/base/machine.h"
#include "wordshard/base/strings.h"
#include "wordshard/loading/corpus_loader.h"
#include "wordshard/loading/resampling.h"

namespace wordshard {
namespace {

std::uint64_t BytesOf(const Model& model) {
  return Matrix::Bytes(model.vectors.rows() + model.word_rows.rows() +
                           model.context_vectors.rows() +
                           (model.subwords ? model.subwords->vectors.rows() : 0),
                       model.dim());
}

std::string Identify(const Model& start, const std::string& path) {
  const std::span<const float> values = start.vectors.view().padded();
  const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  return fmt::format("{} (checksum {:016x})", std::filesystem::path(path).filename().string(),
                     StableHash(bytes));
}

// All its calls are collective.
class TrainingRun {
 public:
  TrainingRun(Job& job, const TrainOptions& asked, const TrainingText& text)
      : job_(job), text_(text) {
    job.world().Together([&] {
      settled_ = std::make_unique<SettledOptions>(job, asked, text);
      job.SetAside(settled_->start ? BytesOf(*settled_->start) : 0);
      if (!job.world().is_last()) return;
      test_sets_ = TestSets::Load(asked.tests);
      for (const std::string& note : test_sets_.notes) Say(note);
    });
  }

  TrainingPlan Plan() {
    Footprint footprint = Load().Plan(!options().checkpoint.folder.empty());
    if (corpus_)
      footprint.workload.tokens_in_one_stream = static_cast<double>(corpus_->tokens_in_one_stream);
    const std::string shards = corpus_ ? fmt::format("{:<20}{}, with {} tokens to train on\n",
                                                     "shards:", corpus_->shards, corpus_->size)
                                       : "";
    return {footprint, shards + DescribePlan(job_, footprint)};
  }

  TrainedModel Train() {
    const Communicator& world = job_.world();
    if (world.size() > 1 && options().output.empty()) {
      throw AgreedError("a run on several ranks needs --output.");
    }
    TrainedModel trained(options().output, job_.scratch_folder());
    Checkpoints checkpoints(job_, options().checkpoint);
    const bool resumed = checkpoints.resumed() != nullptr;
    world.Together([&] {
      if (resumed) settled_->FollowCheckpoint(job_, *checkpoints.resumed());
    });
    const RunLog log(job_, options().log);
    std::optional<Hdf5File> file = Load().Train(checkpoints, log, trained.path());
    corpus_.reset();
    settled_->start.reset();
    Settings more = options().more_attributes ? options().more_attributes(resumed) : Settings();
    if (!options().corpus.empty()) more["corpus"] = Join(options().corpus, "\n");
    world.Together([&] {
      if (!file) return;
      file->WriteAttributes(more);
      trained.evaluation = EvaluateAndCommit(*file);
      checkpoints.MarkFinished();
    });
    return trained;
  }

 private:
  [[nodiscard]] const TrainOptions& options() const { return settled_->options; }

  // Reads the text, whose size then decides the options that are still open.
  Drivers Load() {
    const std::optional<Model>& start = settled_->start;
    const std::optional<CountsFile>& counts = settled_->counts;
    TrainingData data{.start = {start ? &*start : nullptr, options().freeze, !counts}};
    if (counts) {
      data.counts = &*counts;
      data.origin = counts->origin();
    } else if (text_.corpus != nullptr) {
      data.corpus = &corpus_.emplace(*text_.corpus);
      data.origin = text_.origin;
    } else {
      data.corpus =
          &corpus_.emplace(LoadCorpus(job_, {options().corpus, text_.sentences, ThrowIfCancelled},
                                      options().text, start ? &start->vocabulary : nullptr));
      data.origin = OriginOf(*data.corpus, options().text);
      data.origin["init"] = "none";
    }
    if (start) {
      data.origin["init"] = Identify(*start, options().init) + (options().freeze ? ", frozen" : "");
    }
    Recipe& recipe = settled_->options.recipe;
    recipe.FillDefaults(data.tokens());
    if (recipe.options.common.resample) Resample(data);
    return {job_, recipe, data};
  }

  void Resample(TrainingData& data) {
    const std::optional<Model>& start = settled_->start;
    *data.corpus = Resampled(job_, *data.corpus, options().recipe.options.common.seed,
                             start ? &start->vocabulary : nullptr);
    const Settings of_sample = OriginOf(*data.corpus, options().text);
    for (const char* key : {"corpus_checksum", "corpus_tokens", "resample_seed"}) {
      data.origin[key] = of_sample.at(key);
    }
  }

  // A failure to score the model must not lose it.
  std::string EvaluateAndCommit(Hdf5File& file) const {
    std::string report;
    std::string failure;
    try {
      if (!test_sets_.empty()) report = Evaluate(file);
    } catch (const std::exception& error) {
      failure = Explain(error);
    }
    ThrowIfCancelled();
    file.Commit();
    if (failure.empty()) return report;
    if (!options().output.empty()) {
      throw Error("wrote '{}', but could not evaluate it: {}", options().output, failure);
    }
    Say("warning: could not evaluate the model: " + failure);
    return report;
  }

  std::string Evaluate(Hdf5File& file) const {
    // A block method's model may be larger than any one node. Being killed now would lose it.
    const std::vector<std::uint64_t> shape = file.Shape("vectors");
    if (Matrix::Bytes(shape[0], shape[1]) > MemoryLimit() / 4 * 3) {
      throw Error("its vectors do not fit in this node's memory. Run 'eval' on a larger one.");
    }
    const EvalOptions& eval = options().eval;
    const Lexicon lexicon(Model::Read(file, eval.parts()), eval.case_rule);
    const auto evaluation = Evaluation::Run(lexicon, test_sets_, eval, job_.threads());
    evaluation.Write(file);
    return evaluation.Text();
  }

  Job& job_;
  const TrainingText& text_;
  std::unique_ptr<SettledOptions> settled_;
  TestSets test_sets_;
  std::optional<Corpus> corpus_;
};

template <class Work>
auto Observed(const Observer& observer, const Work& work) {
  const Observing observing(observer);
  try {
    return work();
  } catch (const Error&) {
    ThrowIfCancelled();  // Communicator::Together keeps only an exception's message.
    throw;
  }
}

}  // namespace

TrainedModel Train(const TrainOptions& options, const TrainingText& text,
                   const Observer& observer) {
  const Observing observing(observer);
  Job job(Communicator(), options.resources);
  return Train(job, options, text, observer);
}

TrainedModel Train(Job& job, const TrainOptions& options, const TrainingText& text,
                   const Observer& observer) {
  return Observed(observer, [&] { return TrainingRun(job, options, text).Train(); });
}

TrainingPlan PlanTraining(Job& job, const TrainOptions& options, const TrainingText& text,
                          const Observer& observer) {
  return Observed(observer, [&] { return TrainingRun(job, options, text).Plan(); });
}

}  // namespace wordshard
