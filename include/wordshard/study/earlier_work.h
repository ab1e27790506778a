// A folder keeps the text rules and the defaults that it was begun with, and so keeps its cells.
#pragma once

#include <span>
#include <string>

#include "wordshard/study/grid.h"

namespace wordshard {

// Gives each text the edition of its rules that the folder's models have. Returns the preset for
// the cells that name none.
[[nodiscard]] Preset FollowEarlierWork(const std::string& folder, std::span<StudyText> texts);

}  // namespace wordshard
