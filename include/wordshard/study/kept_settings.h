// Our defaults change between versions. A model that an earlier version began keeps those that it
// had, so that its cells are found again and its further seeds match them.
#pragma once

#include <string>
#include <vector>

#include "wordshard/study/study_folder.h"

namespace wordshard {

// Collective. Changes the cells whose texts have been read, and returns a note for each such
// series. Earlier models are looked for only until this version has scored the folder: from then
// on, a setting that leaves the config must give way to today's default.
std::vector<std::string> KeepEarlierSettings(const Communicator& world, Grid& grid,
                                             const StudyFolder& folder);

}  // namespace wordshard
