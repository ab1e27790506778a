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

Json ToJson(const Settings& settings) {
  Json object = Json::object();
  for (const auto& setting : settings) {
    std::visit([&](const auto& value) { object[setting.first] = value; }, setting.second);
  }
  return object;
}

std::string JsonText(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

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
