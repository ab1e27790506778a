// The HTML that wiki markup may hold.
#pragma once

#include <string>
#include <string_view>

namespace wordshard {

// Drops comments and tags, and the contents of elements that are not prose, such as <ref>.
[[nodiscard]] std::string WithoutTags(std::string_view text);
[[nodiscard]] std::string WithEntitiesAsText(std::string_view text);

}  // namespace wordshard
