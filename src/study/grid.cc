#include "wordshard/study/grid.h"

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <filesystem>
#include <map>
#include <set>
#include <sstream>

#include "wordshard/base/strings.h"
#include "wordshard/text/corpus_options.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostCells = 10'000;

struct CellOptions {
  StudyCell cell;
  StudyText text;
  int seeds = 0;

  void Declare(OptionSet& option) {
    cell.recipe.DeclareMethod(option);
    cell.recipe.options.Declare(option);
    text.Declare(option);
    option("vectors", cell.vectors, "FILE", "Published vectors, in place of a method.");
    option("seeds", seeds, {1, 1000}, "At most this many seeds.");
  }
};

using Entries = std::vector<ConfigEntry>;

// Null if the name is not that of a text's option.
const Option* TextOption(const std::string& name) {
  static StudyText text;
  static const OptionSet declared = [] {
    OptionSet options;
    text.Declare(options);
    return options;
  }();
  const auto found = std::ranges::find(declared.options(), name, &Option::name);
  return found != declared.options().end() ? &*found : nullptr;
}

bool IsTextSetting(const ConfigEntry& entry) { return TextOption(entry.name) != nullptr; }

// A switch is recorded as 0 or 1, and shown as a config would give it.
void NameSwitches(Settings& settings) {
  static const std::set<std::string> switches = [] {
    CellOptions cell;
    OptionSet declared;
    cell.Declare(declared);
    std::set<std::string> names;
    for (const Option& option : declared.options()) {
      if (option.kind == Option::Kind::kSwitch) names.insert(option.name);
    }
    return names;
  }();
  for (auto& [key, value] : settings) {
    if (switches.contains(OptionName(key))) value = ToString(value) == "1" ? "true" : "false";
  }
}

bool TakesPaths(const Option* option) {
  return option != nullptr && (option->placeholder == "PATH" || option->placeholder == "FILE");
}

// A path may hold spaces, and commas too if there is such a file.
Entries AlternativePaths(const ConfigEntry& entry) {
  std::error_code reported_by_its_reader;
  if (fs::exists(entry.value, reported_by_its_reader)) return {entry};
  std::vector<std::string> paths;
  boost::split(paths, entry.value, [](char c) { return c == ','; });
  Entries alternatives;
  for (const std::string& path : paths) {
    std::string_view bare = Trim(path);
    // The config's reader has taken the outer quotes of "a", "b".
    if (bare.starts_with('"') || bare.starts_with('\'')) bare.remove_prefix(1);
    if (bare.ends_with('"') || bare.ends_with('\'')) bare.remove_suffix(1);
    if (!bare.empty()) alternatives.emplace_back(entry).value = bare;
  }
  if (alternatives.empty()) throw entry.Fault(fmt::format("{} needs a path", entry.name));
  return alternatives;
}

Entries Alternatives(const ConfigEntry& entry) {
  if (entry.name == "vectors") return {entry};
  if (TakesPaths(TextOption(entry.name))) return AlternativePaths(entry);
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

CellOptions ReadOptions(const Entries& entries, const GridDefaults& defaults) {
  CellOptions options{.text = defaults.text};
  options.cell.recipe.options.common.preset = defaults.preset;
  if (std::ranges::count(entries, "corpus", &ConfigEntry::name) > 0) options.text.paths.clear();
  OptionSet declared;
  options.Declare(declared);
  declared.Apply(entries);
  return options;
}

CellOptions ReadCell(const ConfigEntry& heading, const Entries& entries,
                     const GridDefaults& defaults) {
  if (heading.value.empty() || !IsValidUtf8(heading.value)) {
    throw heading.Fault("a section needs a name, in UTF-8");
  }
  CellOptions options = ReadOptions(entries, defaults);
  options.cell.series = heading.value;
  const bool has_method = std::ranges::count(entries, "method", &ConfigEntry::name) > 0;
  if (has_method == options.cell.published()) {
    throw heading.Fault("this section needs either 'method' or 'vectors'");
  }
  const auto of_text = std::ranges::find_if(entries, IsTextSetting);
  if (options.cell.published() && of_text != entries.end()) {
    throw of_text->Fault(
        fmt::format("published vectors read no text, so {} has no place here", of_text->name));
  }
  return options;
}

// The number of a text among the grid's, which gain it if it is new.
std::size_t Intern(Grid& grid, StudyText text) {
  if (text.paths.empty()) throw Error("--corpus is missing.");
  text.shown = SettingsOf(text);
  NameSwitches(text.shown);
  const std::size_t number =
      std::ranges::find(grid.texts, text.shown, &StudyText::shown) - grid.texts.begin();
  if (number == grid.texts.size()) grid.texts.push_back(std::move(text));
  return number;
}

// Takes paths on lines of their own, as a list's setting has them.
std::string Listed(const Setting& setting, bool with_folders) {
  std::vector<std::string> paths;
  boost::split(paths, ToString(setting), [](char c) { return c == '\n'; });
  for (std::string& path : paths) {
    if (!with_folders) path = fs::path(path.substr(0, path.find_last_not_of('/') + 1)).filename();
  }
  return Join(paths, " + ");
}

std::string LabelPart(const std::string& key, const Setting& value) {
  return fmt::format(", {} {}", OptionName(key), value == Setting("") ? "none" : ToString(value));
}

void NameTexts(std::span<StudyText> texts) {
  for (const auto& [key, first] : Settings(texts[0].shown)) {
    const Option* option = TextOption(OptionName(key));
    std::set<Setting> values;
    std::set<std::string> names;
    for (StudyText& text : texts) {
      values.insert(text.shown[key]);
      names.insert(Listed(text.shown[key], false));
    }
    for (StudyText& text : texts) {
      Setting& value = text.shown[key];
      if (TakesPaths(option)) value = Listed(value, names.size() < values.size());
      if (key == "corpus") text.label.insert(0, ToString(value));
      if (key != "corpus" && values.size() > 1) text.label += LabelPart(key, value);
    }
  }
}

// What tells a series' models apart is the settings that the config gives and that vary among them.
void Label(const Grid& grid, std::span<StudyCell* const> series,
           const std::set<std::string>& given) {
  std::map<std::string, std::set<Setting>> values;
  std::set<std::size_t> texts;
  for (const StudyCell* cell : series) {
    for (const auto& [key, value] : grid.SettingsOfCell(*cell)) values[key].insert(value);
    texts.insert(cell->text);
  }
  std::set<Setting> windows;
  bool window_tells = true;
  for (StudyCell* cell : series) {
    cell->label = cell->line = cell->series;
    for (const auto& [key, value] : grid.SettingsOfCell(*cell)) {
      if (key == "window") window_tells = windows.insert(value).second && window_tells;
      if (values[key].size() < 2 || !given.contains(OptionName(key))) continue;
      cell->label += LabelPart(key, value);
      if (key != "window") cell->line += LabelPart(key, value);
    }
  }
  // Settings that only follow the window, or one model for each window, make one line.
  if (!window_tells || windows.size() < series.size()) return;
  if (values["method"].size() > 1 || texts.size() > 1) return;
  for (StudyCell* cell : series) cell->line = cell->series;
}

}  // namespace

std::string StudyCell::Name() const {
  return published() ? label : fmt::format("{}, seed {}", label, recipe.options.common.seed);
}

void StudyText::Declare(OptionSet& option) {
  DeclareCorpus(option, paths);
  option.Section("Text");
  options.Declare(option);
}

std::vector<std::span<const StudyCell>> Grid::Models() const {
  std::vector<std::span<const StudyCell>> models;
  for (auto first = cells.begin(); first != cells.end();) {
    const auto next = std::find_if(
        first, cells.end(), [&](const StudyCell& cell) { return cell.label != first->label; });
    models.emplace_back(std::exchange(first, next), next);
  }
  return models;
}

void Grid::Relabel(const std::string& series) {
  std::set<std::string> given;
  std::vector<std::span<StudyCell>> models;
  std::vector<StudyCell*> firsts;
  for (const std::span<const StudyCell> seeds : Models()) {
    given.insert(seeds[0].given.begin(), seeds[0].given.end());
    if (seeds[0].series != series) continue;
    models.push_back(std::span(cells).subspan(seeds.data() - cells.data(), seeds.size()));
    firsts.push_back(models.back().data());
  }
  Label(*this, firsts, given);
  for (const std::span<StudyCell> seeds : models) {
    for (StudyCell& cell : seeds) {
      cell.label = seeds[0].label;
      cell.line = seeds[0].line;
    }
  }
}

Settings Grid::SettingsOfCell(const StudyCell& cell) const {
  if (cell.published()) return {{"vectors", cell.vectors}};
  Settings settings = cell.recipe.Used();
  NameSwitches(settings);
  settings.insert(texts[cell.text].shown.begin(), texts[cell.text].shown.end());
  return settings;
}

bool IsModelSetting(const ConfigEntry& entry) {
  static const Settings settings = SettingsOf(MethodOptions());
  return entry.name == "method" || IsTextSetting(entry) ||
         std::ranges::any_of(settings, [&](auto& s) { return OptionName(s.first) == entry.name; });
}

Grid ExpandGrid(std::span<const ConfigSection> sections, const GridDefaults& defaults,
                std::span<const std::uint64_t> tokens) {
  if (sections.size() < 2) {
    throw sections[0].heading.Fault(
        "it has no models. Add a [section] with 'method = ...' for each");
  }
  Grid grid;
  std::vector<CellOptions> models;
  std::set<std::pair<std::string, Settings>> seen;
  std::set<std::string> given;
  for (const ConfigSection& section : sections.subspan(1)) {
    for (const Entries& entries : Combinations(WithDefaults(section, sections[0]))) {
      CellOptions model = ReadCell(section.heading, entries, defaults);
      StudyCell& cell = model.cell;
      for (const ConfigEntry& entry : entries) cell.given.insert(entry.name);
      given.insert(cell.given.begin(), cell.given.end());
      if (!cell.published()) {
        cell.text = Intern(grid, model.text);
        cell.recipe.FillDefaults(cell.text < tokens.size() ? tokens[cell.text] : 0);
      }
      if (seen.emplace(cell.series, grid.SettingsOfCell(cell)).second) models.push_back(model);
    }
    if (models.size() * defaults.seeds > kMostCells) {
      throw section.heading.Fault(fmt::format("a study may have at most {} cells", kMostCells));
    }
  }
  if (grid.texts.empty()) {  // Published vectors alone are still scored on a corpus's words.
    Intern(grid, ReadOptions(Combinations(WithDefaults({}, sections[0]))[0], defaults).text);
  }
  NameTexts(grid.texts);
  std::map<std::string, std::vector<StudyCell*>> by_series;
  for (CellOptions& model : models) by_series[model.cell.series].push_back(&model.cell);
  for (const auto& [name, series] : by_series) Label(grid, series, given);

  for (const CellOptions& model : models) {
    const int seeds = model.seeds > 0 ? std::min(model.seeds, defaults.seeds) : defaults.seeds;
    for (int i = 0; i < (model.cell.published() ? 1 : seeds); ++i) {
      std::int64_t& seed = grid.cells.emplace_back(model.cell).recipe.options.common.seed;
      seed = static_cast<std::int64_t>((static_cast<std::uint64_t>(seed) + i) << 1 >> 1);
    }
  }
  return grid;
}

}  // namespace wordshard
