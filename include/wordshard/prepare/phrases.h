// Joins words that go together, as word2phrase does.
#pragma once

#include <cstdint>
#include <string>

#include "wordshard/text/output_file.h"

namespace wordshard {

// (pair - min_count) x tokens / (first x second), or 0 if a count is below `min_count`.
[[nodiscard]] double PhraseScore(std::uint64_t pair, std::uint64_t first, std::uint64_t second,
                                 std::uint64_t tokens, std::uint64_t min_count);

// Copies a file of tokens, each followed by one space or line end, with _ between the two words of
// each pair that scores above `threshold`. Returns how many it joined.
std::uint64_t JoinPhrases(const std::string& path, std::uint64_t min_count, double threshold,
                          OutputFile& output);

}  // namespace wordshard
