// A study's config, expanded into the models that it asks for.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "wordshard/base/config_file.h"
#include "wordshard/methods/method_table.h"

namespace wordshard {

// One model to train, with one seed, or one file of published vectors.
struct StudyCell {
  std::string series;  // Its section's heading.
  std::string line;    // The series, and the settings that vary in it apart from the window.
  std::string label;   // The series, and all the settings that vary in it.
  std::string vectors;
  Recipe recipe;

  [[nodiscard]] bool published() const { return !vectors.empty(); }
};

// Whether an entry above the sections is a default for their models, or else a study's own option.
[[nodiscard]] bool IsModelSetting(const ConfigEntry& entry);

// Each section gives every combination of its comma-separated values, for each seed. Sections with
// one heading make one series. `preset` and `tokens` decide the options that it leaves open.
[[nodiscard]] std::vector<StudyCell> ExpandGrid(std::span<const ConfigSection> sections, int seeds,
                                                Preset preset, std::uint64_t tokens);

}  // namespace wordshard
