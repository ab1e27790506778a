// A folder keeps the text rules and the defaults that it was begun with, and so keeps its cells.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "wordshard/study/grid.h"

namespace wordshard {

// A model, a file of counts, or a checkpoint.
struct StoredWork {
  std::filesystem::path path;  // For a checkpoint, that of the model to come.
  std::string version;
  Settings settings;
};

// All in the study's folder that can be read.
[[nodiscard]] std::vector<StoredWork> ListStoredWork(const std::string& folder);

// Gives each text the edition of its rules that the folder's models have. Returns the preset for
// the cells that name none.
[[nodiscard]] Preset FollowEarlierWork(const std::string& folder, std::span<StudyText> texts);

}  // namespace wordshard
