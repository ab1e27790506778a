// Named values, as options give them and files record them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>

namespace wordshard {

// A switch is 0 or 1.
using Setting = std::variant<std::int64_t, double, std::string>;
// An option's key is its name with underscores: --min-count is "min_count".
using Settings = std::map<std::string, Setting>;

[[nodiscard]] std::string ToString(const Setting& setting);
[[nodiscard]] std::string OptionName(std::string key);

}  // namespace wordshard
