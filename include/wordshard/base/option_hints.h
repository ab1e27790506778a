// Guesses what a user meant by an option: a slip of the hand, or another program's flag.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace wordshard {

// The name within two edits of `typed`, or that starts with it.
[[nodiscard]] std::optional<std::string> NearestName(std::string_view typed,
                                                     std::span<const std::string> names);

// Each returns a clause to end a message with ("; ours is --dim"), or nothing.
[[nodiscard]] std::string NameHint(std::string_view typed, std::span<const std::string> names);
[[nodiscard]] std::string ValueHint(std::string_view name, std::string_view value);

}  // namespace wordshard
