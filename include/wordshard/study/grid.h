// A study's config, expanded into the texts and the models that it asks for.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "wordshard/base/config_file.h"
#include "wordshard/methods/method_table.h"
#include "wordshard/text/text_rules.h"

namespace wordshard {

// A corpus, and one way of reading it.
struct StudyText {
  std::vector<std::string> paths;
  TextOptions options;
  // Its settings with files' names alone, where those tell them apart, so that a report can be
  // shared.
  Settings shown;
  std::string label;  // The corpus, and the options that vary among the study's texts.

  void Declare(OptionSet& option);
};

// One model to train, with one seed, or one file of published vectors.
struct StudyCell {
  std::string series;  // Its section's heading.
  std::string line;    // The series, and the settings that vary in it apart from the window.
  std::string label;   // The series, and all the settings that vary in it.
  std::string vectors;
  Recipe recipe;
  std::set<std::string> given;  // The options that the config names for it.
  std::size_t text = 0;         // Among the grid's.

  [[nodiscard]] bool published() const { return !vectors.empty(); }
  // The label, and the seed if it has one.
  [[nodiscard]] std::string Name() const;
};

struct Grid {
  std::vector<StudyText> texts;  // At least one.
  std::vector<StudyCell> cells;

  // The cells, in groups that differ only in their seeds.
  [[nodiscard]] std::vector<std::span<const StudyCell>> Models() const;
  // After the settings of some of its cells have changed.
  void Relabel(const std::string& series);
  // All that decides the cell's model.
  [[nodiscard]] Settings SettingsOfCell(const StudyCell& cell) const;
};

// For what a config leaves open.
struct GridDefaults {
  StudyText text;
  int seeds = 3;
  Preset preset = Preset::kTuned;
};

// Whether an entry above the sections is a default for their models, or else a study's own option.
[[nodiscard]] bool IsModelSetting(const ConfigEntry& entry);

// Each section gives every combination of its comma-separated values, for each seed. Sections with
// one heading make one series. Defaults follow a text's size, so `tokens` has the sizes of the
// texts that have been read. The texts and their order do not depend on it.
[[nodiscard]] Grid ExpandGrid(std::span<const ConfigSection> sections, const GridDefaults& defaults,
                              std::span<const std::uint64_t> tokens = {});

}  // namespace wordshard
