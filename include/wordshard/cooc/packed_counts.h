// Counts in a few bytes a cell, for files, messages and scratch space. See docs/formats.md.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "wordshard/cooc/counts.h"

namespace wordshard {

// Appends one layer of a block. The counts are above zero, and sorted with no repeats.
void PackCounts(std::span<const Count> counts, const BlockGrid& grid, std::string& packed);

// Takes one layer from the front of `packed`, adds it to `summer`, and returns where it lies there.
// Returns nothing if the bytes are not cells of that block.
std::optional<std::span<Count>> UnpackCounts(std::string_view& packed, const BlockGrid& grid,
                                             BlockName name, CountSummer& summer);

}  // namespace wordshard
