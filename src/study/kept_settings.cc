#include "wordshard/study/kept_settings.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>

#include "wordshard/base/json.h"
#include "wordshard/base/version.h"
#include "wordshard/study/earlier_work.h"

namespace wordshard {
namespace {

namespace fs = std::filesystem;

using Changes = std::map<std::string, std::string>;  // Options' values, by key.

Json ReadJson(const std::string& path) {
  const Json json = Json::parse(std::ifstream(path), nullptr, /*allow_exceptions=*/false);
  return json.is_object() ? json : Json::object();
}

void Apply(const Changes& changes, StudyCell& cell) {
  OptionSet declared;
  cell.recipe.options.Declare(declared);
  for (const auto& [key, value] : changes) declared.Set(key, value);
}

// The same for all seeds.
std::string NameOfModel(StudyCell cell, const StudyFolder& folder) {
  cell.recipe.options.common.seed = 0;
  return fs::path(folder.ModelOf(cell)).stem();
}

bool CanKeep(const StudyCell& cell, const StudyFolder& folder) {
  return !cell.published() && cell.text < folder.origins.size() &&
         cell.recipe.options.common.preset == Preset::kTuned;
}

// Those of other versions, but for what configs before the last have left behind.
std::vector<StoredWork> EarlierModels(const StudyFolder& folder) {
  const std::string report = folder.PathOf("study.json");
  const Json study = ReadJson(report);
  if (study.value("version", "") == Version()) return {};
  std::set<fs::path> listed;
  for (const Json& cell : study.value("cells", Json::array())) {
    listed.insert(fs::path(cell.value("file", "")).filename());
  }
  std::vector<StoredWork> models = ListStoredWork(folder.path);
  std::erase_if(models, [&](const StoredWork& model) {
    const bool left_behind = !study.empty() && fs::exists(model.path) &&
                             !listed.contains(model.path.filename()) &&
                             fs::last_write_time(model.path) < fs::last_write_time(report);
    return model.version == Version() || PresetOf(model.settings) != Preset::kTuned || left_behind;
  });
  return models;
}

// The values for options that the config leaves out which make the cell a seed of that model.
std::optional<Changes> ChangesToBe(const StoredWork& model, StudyCell cell,
                                   const StudyFolder& folder) {
  Settings theirs = model.settings;
  if (theirs["method"] != Setting(cell.recipe.method().name)) return std::nullopt;
  theirs.merge(cell.recipe.Unrecorded());
  Changes changes;
  for (const auto& [key, value] : cell.recipe.Used()) {
    if (key == "seed" || theirs[key] == value) continue;
    if (cell.given.contains(OptionName(key)) || key == "dim" || key == "resample") {
      return std::nullopt;
    }
    changes[key] = ToString(theirs[key]);
  }
  Apply(changes, cell);
  Apply({{"seed", ToString(theirs["seed"])}}, cell);
  if (fs::path(folder.ModelOf(cell)).filename() != model.path.filename()) return std::nullopt;
  return changes;
}

// Adds to `kept` the changes for each model that just one earlier model can be.
void Match(const Grid& grid, const StudyFolder& folder, Json& kept) {
  const std::vector<StoredWork> earlier = EarlierModels(folder);
  auto models = grid.Models();
  // A section that leaves an option out must not take the model of one that gives it.
  std::ranges::stable_sort(models, std::greater(),
                           [](auto seeds) { return seeds[0].given.size(); });
  std::set<fs::path> taken;
  for (const std::span<const StudyCell> seeds : models) {
    if (!CanKeep(seeds[0], folder)) continue;
    std::set<Changes> matches;
    for (const StoredWork& model : earlier) {
      if (taken.contains(model.path)) continue;
      if (const auto changes = ChangesToBe(model, seeds[0], folder)) {
        matches.insert(*changes);
        taken.insert(model.path);
      }
    }
    if (matches.size() != 1 || matches.begin()->empty()) continue;
    kept[NameOfModel(seeds[0], folder)] = *matches.begin();
  }
}

}  // namespace

std::vector<std::string> KeepEarlierSettings(const Communicator& world, Grid& grid,
                                             const StudyFolder& folder) {
  const std::string path = folder.PathOf("models/kept-settings.json");
  std::string text;
  world.Together([&] {
    if (!world.is_last()) return;
    const Json before = ReadJson(path);
    Json kept = before;
    Match(grid, folder, kept);
    text = JsonText(kept);
    if (kept != before) WriteWholeFile(path, text);
  });
  world.Broadcast(text, world.last());
  const Json kept = Json::parse(text);
  std::map<std::string, std::set<std::string>> of_series;
  for (StudyCell& cell : grid.cells) {
    if (kept.empty() || !CanKeep(cell, folder)) continue;
    const Changes changes = kept.value(NameOfModel(cell, folder), Changes());
    Apply(changes, cell);
    for (const auto& [key, value] : changes) {
      of_series[cell.series].insert(OptionName(key) + '=' + value);
    }
  }
  std::vector<std::string> notes;
  for (const auto& [series, values] : of_series) {
    grid.Relabel(series);
    notes.push_back(fmt::format(
        "{} keeps the defaults of the version that began it: {}. For today's, use a new --output.",
        series, fmt::join(values, " ")));
  }
  return notes;
}

}  // namespace wordshard
