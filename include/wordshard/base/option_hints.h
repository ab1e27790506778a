// Guesses what a user meant by an option: a slip of the hand, or another program's flag.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace wordshard {

// The name within two edits of `typed`, or that starts with it.
[[nodiscard]] std::optional<std::string> NearestName(std::string_view typed,
                                                     std::span<const std::string> names);

// A clause to end a message with: "; use --dim". `hints` gives ours for other programs' flags,
// beyond those that every way of training has.
[[nodiscard]] std::string NameHint(std::string_view typed, std::span<const std::string> names,
                                   const std::map<std::string, std::string>& hints);

}  // namespace wordshard
