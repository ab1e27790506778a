// Takes the text out of one line of a JSON Lines file.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace wordshard {

// An empty line or a null gives no text. `file` and `number` place errors.
[[nodiscard]] std::string TextOfJsonLine(std::string_view line, const std::string& field,
                                         const std::string& file, std::uint64_t number);

}  // namespace wordshard
