#include "wordshard/prepare/json_lines.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "wordshard/base/error.h"
#include "wordshard/base/strings.h"

namespace wordshard {

std::string TextOfJsonLine(std::string_view line, const std::string& field, const std::string& file,
                           std::uint64_t number) {
  if (Trim(line).empty()) return "";
  const auto fault = [&](const std::string& cause, const std::string& remedy) {
    return InputError({file, number, cause, remedy});
  };
  nlohmann::json object;
  try {
    object = nlohmann::json::parse(line);
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();  // "[its code] where: why; last read: what".
    const std::string_view why = message.substr(message.find(']') + 2);
    throw fault(
        fmt::format("this line is not JSON ({:.200})", why.substr(0, why.find("; last read"))),
        "Each line must hold one whole object, without NaN or half a surrogate pair.");
  }
  if (!object.is_object()) throw fault("this line is not a JSON object", "Put one on each line.");
  const auto value = object.find(field);
  if (value == object.end()) {
    std::vector<std::string> names;
    for (const auto& member : object.items()) names.push_back(member.key());
    throw fault(fmt::format("it has no field '{}'", field),
                fmt::format("Name one of these with --field: {:.200}", Join(names, ", ")));
  }
  if (value->is_null()) return "";
  if (!value->is_string())
    throw fault(fmt::format("'{}' is not a string", field), "Name another --field.");
  auto text = value->get<std::string>();
  std::ranges::replace(text, '\0', ' ');
  return text;
}

}  // namespace wordshard
