#include "wordshard/study/grid.h"

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "wordshard/base/strings.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

constexpr std::size_t kMostCells = 10'000;

struct CellOptions {
  StudyCell cell;
  int seeds = 0;

  void Declare(OptionSet& option) {
    cell.recipe.DeclareMethod(option);
    cell.recipe.options.Declare(option);
    option("vectors", cell.vectors, "FILE", "Published vectors, in place of a method.");
    option("seeds", seeds, {1, 1000}, "At most this many seeds.");
  }
};

using Entries = std::vector<ConfigEntry>;

Entries Alternatives(const ConfigEntry& entry) {
  if (entry.name == "vectors") return {entry};
  static const Settings defaults = SettingsOf(MethodOptions());
  const bool fractional = std::ranges::any_of(defaults, [&](const auto& setting) {
    return OptionName(setting.first) == entry.name &&
           std::holds_alternative<double>(setting.second);
  });
  std::string values = entry.value;
  std::ranges::replace(values, ',', '.');
  if (fractional && values != entry.value && ParseNumber<double>(values)) {
    throw entry.Fault(fmt::format(
        "'{}' may be one number or two. Write a decimal point, or a space after the comma",
        entry.value));
  }
  values = entry.value;
  std::ranges::replace(values, ',', ' ');
  std::istringstream stream(values);
  Entries alternatives;
  for (ConfigEntry one = entry; stream >> one.value;) alternatives.push_back(one);
  if (alternatives.size() > 1 && entry.name.starts_with("seed")) {
    throw entry.Fault("this takes one number. 'seeds = 3' trains with three seeds, from 'seed' on");
  }
  return alternatives.empty() ? Entries{entry} : alternatives;
}

std::vector<Entries> Combinations(const Entries& entries) {
  std::vector<Entries> combinations(1);
  for (const ConfigEntry& entry : entries) {
    const Entries alternatives = Alternatives(entry);
    if (combinations.size() * alternatives.size() > kMostCells) {
      throw entry.Fault(fmt::format("a study may have at most {} cells", kMostCells));
    }
    for (const Entries& start : std::exchange(combinations, {})) {
      for (const ConfigEntry& one : alternatives) combinations.emplace_back(start).push_back(one);
    }
  }
  return combinations;
}

Entries WithDefaults(const ConfigSection& section, const ConfigSection& top) {
  Entries entries = section.entries;
  if (std::ranges::count(entries, "vectors", &ConfigEntry::name) > 0) return entries;
  for (const ConfigEntry& entry : top.entries) {
    const bool overridden = std::ranges::count(section.entries, entry.name, &ConfigEntry::name) > 0;
    if (IsModelSetting(entry) && !overridden) entries.push_back(entry);
  }
  return entries;
}

CellOptions ReadCell(const ConfigEntry& heading, const Entries& entries, Preset preset,
                     std::uint64_t tokens) {
  if (heading.value.empty() || !IsValidUtf8(heading.value)) {
    throw heading.Fault("a section needs a name, in UTF-8");
  }
  CellOptions options{{heading.value}};
  options.cell.recipe.options.common.preset = preset;
  OptionSet declared;
  options.Declare(declared);
  const Settings of_the_text = SettingsOf(TextOptions());
  for (const ConfigEntry& entry : entries) {
    if (std::ranges::none_of(of_the_text,
                             [&](auto& s) { return OptionName(s.first) == entry.name; }))
      continue;
    throw entry.Fault(
        fmt::format("the corpus is read once, so {} goes above the first section", entry.name));
  }
  declared.Apply(entries);
  if (declared.given("method") == options.cell.published()) {
    throw heading.Fault("this section needs either 'method' or 'vectors'");
  }
  if (options.cell.published()) return options;
  options.cell.recipe.FillDefaults(tokens);
  return options;
}

Settings SettingsOfCell(const StudyCell& cell) {
  return cell.published() ? Settings{{"vectors", cell.vectors}} : cell.recipe.Used();
}

// What tells a series' models apart is the settings that the config gives and that vary among them.
void Label(std::span<CellOptions* const> series, const std::set<std::string>& given) {
  std::map<std::string, std::set<Setting>> values;
  for (const CellOptions* model : series) {
    for (const auto& [key, value] : SettingsOfCell(model->cell)) values[key].insert(value);
  }
  std::set<Setting> windows;
  bool window_tells = true;
  for (CellOptions* model : series) {
    StudyCell& cell = model->cell;
    cell.label = cell.line = cell.series;
    for (const auto& [key, value] : SettingsOfCell(cell)) {
      if (key == "window") window_tells = windows.insert(value).second && window_tells;
      if (values[key].size() < 2 || !given.contains(OptionName(key))) continue;
      const std::string part = fmt::format(", {} {}", OptionName(key), ToString(value));
      cell.label += part;
      if (key != "window") cell.line += part;
    }
  }
  // Settings that only follow the window, or one model for each window, make one line.
  if (!window_tells || windows.size() < series.size() || values["method"].size() > 1) return;
  for (CellOptions* model : series) model->cell.line = model->cell.series;
}

}  // namespace

bool IsModelSetting(const ConfigEntry& entry) {
  static const Settings settings = SettingsOf(MethodOptions());
  return entry.name == "method" ||
         std::ranges::any_of(settings, [&](auto& s) { return OptionName(s.first) == entry.name; });
}

std::vector<StudyCell> ExpandGrid(std::span<const ConfigSection> sections, int seeds, Preset preset,
                                  std::uint64_t tokens) {
  if (sections.size() < 2) {
    throw sections[0].heading.Fault(
        "it has no models. Add a [section] with 'method = ...' for each");
  }
  std::vector<CellOptions> models;
  std::set<std::pair<std::string, Settings>> seen;
  std::set<std::string> given;
  for (const ConfigSection& section : sections.subspan(1)) {
    for (const Entries& entries : Combinations(WithDefaults(section, sections[0]))) {
      for (const ConfigEntry& entry : entries) given.insert(entry.name);
      const CellOptions model = ReadCell(section.heading, entries, preset, tokens);
      if (seen.emplace(model.cell.series, SettingsOfCell(model.cell)).second)
        models.push_back(model);
    }
    if (models.size() * seeds > kMostCells) {
      throw section.heading.Fault(fmt::format("a study may have at most {} cells", kMostCells));
    }
  }
  std::map<std::string, std::vector<CellOptions*>> by_series;
  for (CellOptions& model : models) by_series[model.cell.series].push_back(&model);
  for (const auto& [name, series] : by_series) Label(series, given);

  std::vector<StudyCell> cells;
  for (const auto& [cell, most_seeds] : models) {
    const int count = cell.published() ? 1 : most_seeds > 0 ? std::min(most_seeds, seeds) : seeds;
    for (int i = 0; i < count; ++i) {
      std::int64_t& seed = cells.emplace_back(cell).recipe.options.common.seed;
      seed = static_cast<std::int64_t>((static_cast<std::uint64_t>(seed) + i) << 1 >> 1);
    }
  }
  return cells;
}

}  // namespace wordshard
