#include "training/drivers.h"

#include <filesystem>
#include <numeric>

#include "training/health.h"
#include "wordshard/base/strings.h"
#include "wordshard/blocks/block_counting.h"
#include "wordshard/blocks/block_driver.h"
#include "wordshard/kernels/instruction_set.h"

namespace wordshard {
namespace {

const Vocabulary& VocabularyOf(const TrainingData& data) {
  return data.corpus != nullptr ? data.corpus->vocabulary : data.counts->vocabulary();
}

// Each of these calls `use` with a task that lasts only that long.
template <class Use>
auto WithStreamTask(const Drivers& drivers, const Use& use) {
  const Recipe& recipe = drivers.recipe;
  const Corpus& corpus = *drivers.data.corpus;
  std::unique_ptr<StreamMethod> method;
  drivers.job.world().Together([&] {
    method = recipe.method().make_stream(recipe.options, corpus, drivers.data.start,
                                         drivers.job.threads());
  });
  return use(StreamTask{corpus, *method, recipe.options.common});
}

template <class Use>
auto WithBlockTask(const Drivers& drivers, const Use& use) {
  const Recipe& recipe = drivers.recipe;
  const TrainingData& data = drivers.data;
  std::unique_ptr<BlockMethod> method;
  drivers.job.world().Together([&] {
    method = recipe.method().make_block(recipe.options, VocabularyOf(data), data.start);
    if (data.counts != nullptr) data.counts->CheckServes(method->layering);
  });
  return use(BlockTraining{*method, static_cast<std::uint64_t>(recipe.options.common.seed),
                           data.corpus, data.counts});
}

Footprint StreamFootprint(const Drivers& drivers, const StreamTask& task) {
  Footprint footprint = FootprintOf(drivers.job, task);
  footprint.size_options = drivers.recipe.method().size_options;
  return footprint;
}

std::string Listed(const Settings& settings) {
  std::string line = "settings:";
  for (const auto& [key, value] : settings)
    line += fmt::format(" {}={}", OptionName(key), ToString(value));
  return line;
}

CountsShape ShapeToKeep(const Recipe& recipe) {
  return {recipe.options.common.window, recipe.options.counting};
}

// Collective.
void CheckHasPairs(const Communicator& world, const Corpus& corpus) {
  if (world.Allreduce(corpus.HasAPair() ? 1 : 0, Reduction::kMax) != 0) return;
  throw AgreedError("no two words of the vocabulary share a line, so there is nothing to learn.");
}

// Collective. Counts the corpus into the checkpoint folder, unless an earlier run has.
void KeepCounts(const Drivers& drivers, const std::string& path,
                std::optional<CountsFile>& counts) {
  const Communicator& world = drivers.job.world();
  const CountsShape shape = ShapeToKeep(drivers.recipe);
  int kept = 0;
  world.Together([&] {
    if (!world.is_last() || !std::filesystem::exists(path)) return;
    const CountsFile old(path);
    kept = old.origin() == drivers.data.origin && old.shape().window >= shape.window &&
                   old.shape().counting.block_size == shape.counting.block_size
               ? 1
               : 0;
  });
  if (world.Allreduce(kept, Reduction::kMax) != 0) {
    drivers.job.Say(fmt::format("using the counts in '{}'", path));
  } else {
    WriteCounts(drivers.job, *drivers.data.corpus, shape, drivers.data.origin, path);
  }
  drivers.data.corpus->tokens = {};
  world.Together([&] { counts.emplace(path); });
}

}  // namespace

std::uint64_t TrainingData::tokens() const {
  if (corpus != nullptr) return corpus->size;
  const std::vector<std::uint64_t>& words = counts->vocabulary().counts();
  return std::reduce(words.begin(), words.end());
}

Footprint Drivers::Plan(bool with_checkpoints) const {
  if (!recipe.method().trains_on_counts()) {
    return WithStreamTask(*this,
                          [&](const StreamTask& task) { return StreamFootprint(*this, task); });
  }
  return WithBlockTask(*this, [&](const BlockTraining& task) {
    const bool keeps_counts = with_checkpoints && task.corpus != nullptr;
    Footprint footprint =
        FootprintOf(job, task, keeps_counts ? std::optional(ShapeToKeep(recipe)) : std::nullopt);
    footprint.workload.epochs = recipe.options.common.epochs;
    return footprint;
  });
}

std::optional<Hdf5File> Drivers::Train(Checkpoints& checkpoints, const RunLog& log,
                                       const std::string& output) const {
  if (data.corpus != nullptr) CheckHasPairs(job.world(), *data.corpus);
  Settings settings = recipe.Used();
  settings.insert(data.origin.begin(), data.origin.end());
  checkpoints.SetIdentity(settings, recipe.Unrecorded());
  job.Say(fmt::format("training {} on {} rank(s) with {} thread(s) each, using {}",
                      recipe.method().name, job.launched_ranks(), job.launched_threads(),
                      InstructionSet()));
  job.Say(Listed(recipe.Used()));
  const Run run{job,
                checkpoints,
                log,
                recipe.options.common.epochs,
                data.start.model != nullptr,
                recipe.method().remedy_for_no_pairs};
  const auto train_stream = [&](const StreamTask& task) {
    CheckFits(job, StreamFootprint(*this, task));
    const bool per_node = job.model_per() == ModelPer::kNode && job.world().size() == job.nodes();
    settings["model_per"] = per_node ? "node" : "rank";
    return TrainStream(run, task, output);
  };
  const auto train_blocks = [&](BlockTraining task) {
    CheckFits(job, ModelFootprint(job, task.method));
    std::optional<CountsFile> counts;
    if (task.corpus != nullptr && checkpoints.enabled()) {
      KeepCounts(*this, checkpoints.PathOf("checkpoint-counts.h5"), counts);
      task.corpus = nullptr;
      task.counts = &*counts;
    }
    return TrainBlocks(run, task, output);
  };
  std::optional<Hdf5File> file = recipe.method().make_stream ? WithStreamTask(*this, train_stream)
                                                             : WithBlockTask(*this, train_blocks);
  job.world().Together([&] {
    if (!file) return;
    VocabularyOf(data).Write(*file);
    file->WriteAttributes(settings);
    file->WriteAttributes({{"ranks", std::int64_t{job.launched_ranks()}},
                           {"threads", std::int64_t{job.launched_threads()}},
                           {"instruction_set", InstructionSet()}});
    const std::vector<std::string> ailments = Ailments(*file, recipe, data.tokens(), data.start);
    for (const std::string& ailment : ailments) Say("warning: " + ailment);
    if (!ailments.empty()) file->WriteAttributes({{"warnings", Join(ailments, "\n")}});
  });
  return file;
}

}  // namespace wordshard
