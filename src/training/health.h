// Tells a user when a run that ended well has still given poor vectors.
#pragma once

#include <string>
#include <vector>

#include "wordshard/methods/method_table.h"
#include "wordshard/store/hdf5_file.h"

namespace wordshard {

// What is wrong with a model that was trained on so many tokens, each with its remedy.
[[nodiscard]] std::vector<std::string> Ailments(const Hdf5File& model, const Recipe& recipe,
                                                std::uint64_t tokens, Start start);

}  // namespace wordshard
