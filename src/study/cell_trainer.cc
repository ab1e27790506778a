#include "wordshard/study/cell_trainer.h"

#include <malloc.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "wordshard/base/progress.h"
#include "wordshard/base/usage_meter.h"
#include "wordshard/blocks/block_counting.h"
#include "wordshard/text/decoder.h"
#include "wordshard/training/training.h"

namespace wordshard {
namespace {

namespace fs = std::filesystem;

int WindowOf(const StudyCell* cell) { return cell->recipe.options.common.window; }

// Cells with the same key come from one run. Two copies of one text have the same origin.
Settings RunKey(const StudyCell& cell, std::span<const Settings> origins) {
  Settings settings = cell.recipe.Used();
  if (cell.recipe.HoldsNarrowerWindows()) settings.erase("window");
  settings["text"] =
      cell.text < origins.size() ? Fingerprint(origins[cell.text]) : std::to_string(cell.text);
  return settings;
}

void WriteNarrower(const std::string& wide_path, const StudyCell& part, const std::string& path) {
  const Hdf5File wide = Hdf5File::Open(wide_path);
  Hdf5File file = Hdf5File::Create(path, "model");
  part.recipe.method().write_narrower(wide, WindowOf(&part), file);
  file.WriteAttributes(
      {{"cost_note", fmt::format("shared with window {}", wide.WholeAttribute("window"))}});
  file.Commit();
}

// Why the work failed, or nothing.
std::string FailureIn(const Communicator& world, const std::function<void()>& work) {
  try {
    work();
    return "";
  } catch (const std::exception& error) {
    if (!world.AllKnow(error)) throw;
    return Explain(error);
  }
}

// Cells that share a terminal draw no bars, and their lines say whose they are.
Observer ObserverAmongOthers(const StudyCell& cell) {
  const auto named = [name = cell.Name()](const auto& tell) {
    return [name, tell](std::string_view line) { tell(fmt::format("{}: {}", name, line)); };
  };
  return {.note = named(ConsoleObserver().note), .warning = named(ConsoleObserver().warning)};
}

}  // namespace

bool StudyRun::Unfinished(const StudyFolder& folder) const {
  const auto missing = [&](const StudyCell* one) { return !fs::exists(folder.ModelOf(*one)); };
  return missing(cell) || std::ranges::any_of(parts, missing);
}

void StudyRun::RecordFailure(const StudyFolder& folder, const std::string& cause) const {
  if (!cause.empty()) Say(fmt::format("'{}' failed: {}", cell->label, cause));
  std::vector<const StudyCell*> cells = parts;
  cells.push_back(cell);
  for (const StudyCell* one : cells) {
    const std::string path = FailureOf(folder.ModelOf(*one));
    if (cause.empty()) fs::remove(path);
    if (!cause.empty()) WriteWholeFile(path, cause);
  }
}

std::vector<StudyRun> PlanRuns(std::span<const StudyCell> cells,
                               std::span<const Settings> origins) {
  std::vector<StudyRun> runs;
  std::map<Settings, std::size_t> numbers;
  for (const StudyCell& cell : cells) {
    if (cell.published()) continue;
    const auto [number, is_new] = numbers.emplace(RunKey(cell, origins), runs.size());
    if (is_new) runs.push_back({&cell});
    StudyRun& run = runs[number->second];
    if (WindowOf(&cell) < WindowOf(run.cell)) run.parts.push_back(&cell);
    if (WindowOf(&cell) > WindowOf(run.cell)) run.parts.push_back(std::exchange(run.cell, &cell));
  }
  return runs;
}

void CountForRuns(Job& job, const Corpus& corpus, std::span<const StudyRun> runs,
                  const StudyFolder& folder) {
  std::map<std::string, CountsShape> shapes;  // By file.
  for (const StudyRun& run : runs) {
    const std::optional<CountsShape> needed = run.cell->recipe.CountsNeeded();
    if (!needed) continue;
    CountsShape& shape = shapes[folder.CountsOf(*run.cell)];
    shape = {std::max(shape.window, needed->window), {.block_size = needed->counting.block_size}};
  }
  for (const auto& file : shapes) {
    const std::string& path = file.first;
    const auto serves = [&] {
      fs::remove(FailureOf(path));
      return fs::exists(path) && CountsFile(path).shape().window >= file.second.window;
    };
    if (OnLastRank(job.world(), serves)) continue;
    job.Say(fmt::format("counting at window {}", file.second.window));
    try {
      WriteCounts(job, corpus, file.second, folder.origins[runs[0].cell->text], path);
    } catch (const AgreedError& error) {  // The cells that need these counts will fail in turn.
      const std::string cause = fmt::format("counting failed: {}", error.what());
      job.Say(cause);
      job.world().Together([&] {
        if (job.world().is_last()) WriteWholeFile(FailureOf(path), cause);
      });
    }
  }
}

TrainOptions CellTrainer::OptionsOf(const StudyCell& cell) const {
  TrainOptions options;
  options.recipe = cell.recipe;
  options.output = folder_.ModelOf(cell);
  options.checkpoint.folder = options.output + ".checkpoint";
  options.checkpoint.resume =
      OnLastRank(job_.world(), [&] { return fs::exists(options.checkpoint.folder); });
  if (cell.recipe.CountsNeeded()) options.counts = folder_.CountsOf(cell);
  job_.world().Together([&] {
    if (options.counts.empty() || !fs::exists(FailureOf(options.counts))) return;
    throw Error("{}", ReadTextFile(FailureOf(options.counts)));
  });
  return options;
}

TrainingText CellTrainer::TextOf(const StudyCell& cell) {
  const bool from_counts = cell.recipe.CountsNeeded().has_value();
  if (from_counts || loaded_text_ != cell.text) corpus_.reset();
  if (from_counts) return {};
  if (!corpus_) corpus_ = texts_[cell.text].Load(job_);
  loaded_text_ = cell.text;
  return {.corpus = &*corpus_, .origin = folder_.origins[cell.text]};
}

Footprint CellTrainer::Plan(const StudyCell& cell) {
  Footprint footprint;
  std::ignore = FailureIn(job_.world(), [&] {
    const TrainOptions options = OptionsOf(cell);
    footprint = PlanTraining(job_, options, TextOf(cell)).footprint;
  });
  return footprint;
}

void CellTrainer::TrainModel(const StudyCell& cell) {
  const Communicator& world = job_.world();
  TrainOptions options = OptionsOf(cell);
  const TrainingText text = TextOf(cell);
  malloc_trim(0);
  const UsageMeter meter;
  options.more_attributes = [&](bool resumed) {
    Settings cost = {{"seconds", world.Allreduce(meter.seconds(), Reduction::kMax)},
                     {"cpu_seconds", world.Allreduce(meter.cpu_seconds(), Reduction::kSum)},
                     {"peak_bytes", static_cast<std::int64_t>(
                                        world.Allreduce(meter.peak_bytes(), Reduction::kMax))},
                     {"side_by_side", std::int64_t{side_by_side_}}};
    if (resumed) cost["cost_note"] = "since it was resumed";
    return cost;
  };
  wordshard::Train(job_, options, text,
                   side_by_side_ > 1 ? ObserverAmongOthers(cell) : ConsoleObserver());
  std::error_code harmless;
  if (world.is_last()) fs::remove_all(options.checkpoint.folder, harmless);
}

void CellTrainer::Train(const StudyRun& run) {
  const Communicator& world = job_.world();
  const std::string path = folder_.ModelOf(*run.cell);
  const std::string failure = FailureIn(world, [&] {
    if (!OnLastRank(world, [&] { return fs::exists(path); })) {
      job_.Say("cell: " + run.cell->Name());
      TrainModel(*run.cell);
    }
    world.Together([&] {
      for (const StudyCell* part : run.parts) {
        if (!world.is_last() || fs::exists(folder_.ModelOf(*part))) continue;
        WriteNarrower(path, *part, folder_.ModelOf(*part));
      }
    });
  });
  world.Together([&] {
    if (world.is_last()) run.RecordFailure(folder_, failure);
  });
}

}  // namespace wordshard
