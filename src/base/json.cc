#include "wordshard/base/json.h"

#include <fmt/format.h>

#include "wordshard/base/strings.h"

namespace wordshard {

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

double WithFewestDigits(float value) {
  return ParseNumber<double>(fmt::to_string(value)).value_or(value);
}

}  // namespace wordshard
