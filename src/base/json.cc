#include "wordshard/base/json.h"

#include <fmt/format.h>

#include <cmath>

#include "wordshard/base/strings.h"

namespace wordshard {
namespace {

std::string Quoted(std::string_view text) {
  std::string json = "\"";
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < ' ') {
      json += fmt::format("\\u{:04x}", static_cast<int>(c));
      continue;
    }
    if (c == '"' || c == '\\') json += '\\';
    json += c;
  }
  return json + '"';
}

}  // namespace

std::string JsonValue(const Setting& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return Quoted(*text);
  const auto* real = std::get_if<double>(&value);
  return real != nullptr && !std::isfinite(*real) ? "null" : ToString(value);
}

std::string JsonList(std::span<const std::string> elements) {
  return '[' + Join(elements, ", ") + ']';
}

JsonObject::JsonObject(const Settings& members) {
  for (const auto& [name, value] : members) Add(name, value);
}

JsonObject& JsonObject::AddJson(const std::string& name, std::string_view json) {
  members_ += fmt::format("{}{}: {}", members_.empty() ? "" : ", ", Quoted(name), json);
  return *this;
}

}  // namespace wordshard
