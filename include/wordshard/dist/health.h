// Tells a user when a run that ended well has still given poor vectors.
#pragma once

#include <string>
#include <vector>

#include "wordshard/base/matrix.h"
#include "wordshard/methods/method_table.h"
#include "wordshard/store/hdf5_file.h"

namespace wordshard {

// About 0 for vectors that point every way, and 1 for those that lie on one line.
[[nodiscard]] double Alignment(ConstMatrixView vectors);

// What is wrong with a model that was trained afresh on so many tokens, each with its remedy.
[[nodiscard]] std::vector<std::string> Ailments(const Hdf5File& model, const Recipe& recipe,
                                                std::uint64_t tokens);

}  // namespace wordshard
