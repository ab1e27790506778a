// Writes JSON.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <string_view>

#include "wordshard/base/settings.h"

namespace wordshard {

using Json = nlohmann::ordered_json;

[[nodiscard]] Json ToJson(const Settings& settings);
// On one line. NaN becomes null, and bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string JsonText(const Json& json);

// NaN, which JSON lacks, becomes null.
[[nodiscard]] std::string JsonValue(const Setting& value);
// The elements are JSON already.
[[nodiscard]] std::string JsonList(std::span<const std::string> elements);

// For finite numbers.
template <class Numbers>
[[nodiscard]] std::string JsonNumbers(const Numbers& numbers) {
  return fmt::format("[{}]", fmt::join(numbers, ", "));
}

class JsonObject {
 public:
  JsonObject() = default;
  explicit JsonObject(const Settings& members);

  JsonObject& Add(const std::string& name, const Setting& value) {
    return AddJson(name, JsonValue(value));
  }
  JsonObject& AddJson(const std::string& name, std::string_view json);
  [[nodiscard]] std::string text() const { return '{' + members_ + '}'; }

 private:
  std::string members_;
};

}  // namespace wordshard
