// What we add to nlohmann's JSON. Its header is slow to compile, so include this in no other.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "wordshard/base/settings.h"

namespace wordshard {

using Json = nlohmann::ordered_json;

[[nodiscard]] Json ToJson(const Settings& settings);
// On one line. NaN becomes null, and bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string JsonText(const Json& json);
// The double that prints as the float does: 0.1, not 0.10000000149011612.
[[nodiscard]] double WithFewestDigits(float value);

}  // namespace wordshard
