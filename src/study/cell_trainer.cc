#include "wordshard/study/cell_trainer.h"

#include <malloc.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "wordshard/base/usage_meter.h"
#include "wordshard/blocks/block_counting.h"
#include "wordshard/training/training.h"

namespace wordshard {
namespace {

namespace fs = std::filesystem;

int WindowOf(const StudyCell* cell) { return cell->recipe.options.common.window; }

// Cells with the same key come from one run.
Settings RunKey(const Recipe& recipe) {
  Settings key = recipe.Used();
  if (recipe.HoldsNarrowerWindows()) key.erase("window");
  return key;
}

void WriteNarrower(const std::string& wide_path, const StudyCell& part, const std::string& path) {
  const Hdf5File wide = Hdf5File::Open(wide_path);
  Hdf5File file = Hdf5File::Create(path, "model");
  part.recipe.method().write_narrower(wide, WindowOf(&part), file);
  file.WriteAttributes(
      {{"cost_note", fmt::format("shared with window {}", wide.WholeAttribute("window"))}});
  file.Commit();
}

// The last rank's answer, as only it may have seen a new file yet.
bool OnLastRank(const Communicator& world, const std::function<bool()>& question) {
  int answer = 0;
  world.Together([&] { answer = world.is_last() && question() ? 1 : 0; });
  return world.Allreduce(answer, Reduction::kMax) != 0;
}

}  // namespace

std::vector<StudyRun> PlanRuns(std::span<const StudyCell> cells) {
  std::vector<StudyRun> runs;
  std::map<Settings, std::size_t> numbers;
  for (const StudyCell& cell : cells) {
    if (cell.published()) continue;
    const auto [number, is_new] = numbers.emplace(RunKey(cell.recipe), runs.size());
    if (is_new) runs.push_back({&cell});
    StudyRun& run = runs[number->second];
    if (WindowOf(&cell) < WindowOf(run.cell)) run.parts.push_back(&cell);
    if (WindowOf(&cell) > WindowOf(run.cell)) run.parts.push_back(std::exchange(run.cell, &cell));
  }
  return runs;
}

bool CellTrainer::Finished(const StudyCell& cell) const {
  return OnLastRank(job_.world(), [&] { return fs::exists(folder_.ModelOf(cell)); });
}

void CellTrainer::Count(std::span<const StudyRun> runs) {
  std::map<int, int> widest;  // By block size.
  for (const StudyRun& run : runs) {
    if (!run.cell->recipe.CountsNeeded() || Finished(*run.cell)) continue;
    int& window = widest[run.cell->recipe.options.counting.block_size];
    window = std::max(window, WindowOf(run.cell));
  }
  for (const auto& need : widest) {
    const CountsShape shape{need.second, {.block_size = need.first}};
    const std::string path = folder_.CountsOf(need.first);
    const auto serves = [&] {
      return fs::exists(path) && CountsFile(path).shape().window >= shape.window;
    };
    if (OnLastRank(job_.world(), serves)) continue;
    job_.Say(fmt::format("counting at window {}", shape.window));
    try {
      WriteCounts(job_, corpus_, shape, folder_.origin, path);
    } catch (const AgreedError& error) {  // The cells that need these counts will fail in turn.
      counting_failures_[need.first] = fmt::format("counting failed: {}", error.what());
      job_.Say(counting_failures_[need.first]);
    }
  }
}

void CellTrainer::TrainModel(const StudyCell& cell) const {
  const Communicator& world = job_.world();
  const std::string path = folder_.ModelOf(cell);
  TrainOptions options{
      .recipe = cell.recipe, .output = path, .checkpoint = {.folder = path + ".checkpoint"}};
  CheckpointOptions& saving = options.checkpoint;
  saving.resume = OnLastRank(world, [&] { return fs::exists(saving.folder); });
  if (const auto shape = cell.recipe.CountsNeeded()) {
    const int block_size = shape->counting.block_size;
    if (counting_failures_.contains(block_size))
      throw AgreedError("{}", counting_failures_.at(block_size));
    options.counts = folder_.CountsOf(block_size);
  }
  malloc_trim(0);
  const UsageMeter meter;
  options.more_attributes = [&](bool resumed) {
    Settings cost = {{"seconds", world.Allreduce(meter.seconds(), Reduction::kMax)},
                     {"cpu_seconds", world.Allreduce(meter.cpu_seconds(), Reduction::kSum)},
                     {"peak_bytes", static_cast<std::int64_t>(
                                        world.Allreduce(meter.peak_bytes(), Reduction::kMax))}};
    if (resumed) cost["cost_note"] = "since it was resumed";
    return cost;
  };
  const TrainingText text{.corpus = options.counts.empty() ? &corpus_ : nullptr,
                          .origin = folder_.origin};
  wordshard::Train(job_, options, text, ConsoleObserver());
  std::error_code harmless;
  if (world.is_last()) fs::remove_all(saving.folder, harmless);
}

bool CellTrainer::Train(const StudyRun& run) const {
  const Communicator& world = job_.world();
  std::string failure;
  try {
    if (!Finished(*run.cell)) {
      job_.Say(
          fmt::format("cell: {}, seed {}", run.cell->label, run.cell->recipe.options.common.seed));
      TrainModel(*run.cell);
    }
    world.Together([&] {
      for (const StudyCell* part : run.parts) {
        if (!world.is_last() || fs::exists(folder_.ModelOf(*part))) continue;
        WriteNarrower(folder_.ModelOf(*run.cell), *part, folder_.ModelOf(*part));
      }
    });
  } catch (const std::exception& error) {
    // The other ranks do not know of this failure, and cannot be brought back in step.
    if (world.size() > 1 && dynamic_cast<const AgreedError*>(&error) == nullptr) throw;
    failure = Explain(error);
    job_.Say(fmt::format("'{}' failed: {}", run.cell->label, failure));
  }
  world.Together([&] {
    std::vector<const StudyCell*> cells = run.parts;
    cells.push_back(run.cell);
    for (const StudyCell* cell : cells) {
      if (!world.is_last()) return;
      if (failure.empty()) fs::remove(folder_.FailureOf(*cell));
      if (!failure.empty()) WriteWholeFile(folder_.FailureOf(*cell), failure);
    }
  });
  return failure.empty();
}

}  // namespace wordshard
