#include "wordshard/prepare/json_lines.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "wordshard/base/error.h"
#include "wordshard/base/progress.h"
#include "wordshard/base/strings.h"

namespace wordshard {

std::string JsonField::TextOf(std::string_view line, const std::string& file,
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
  const auto value = object.find(name_);
  if (value == object.end()) {
    const std::lock_guard lock(mutex_);
    if (without_field_++ > 0 && first_without_ < std::pair(file, number)) return "";
    std::vector<std::string> names;
    for (const auto& member : object.items()) names.push_back(member.key());
    first_without_ = {file, number};
    first_fields_ = Join(names, ", ");
    return "";
  }
  ++with_field_;
  if (value->is_null()) return "";
  if (!value->is_string())
    throw fault(fmt::format("'{}' is not a string", name_), "Name another --field.");
  auto text = value->get<std::string>();
  std::ranges::replace(text, '\0', ' ');
  return text;
}

void JsonField::Report() const {
  if (without_field_ == 0) return;
  const auto& [file, line] = first_without_;
  if (with_field_ == 0) {
    throw InputError({file, line,
                      fmt::format("it has no field '{}', and nor has any other line", name_),
                      fmt::format("Name one of these with --field: {:.200}", first_fields_)});
  }
  Say(fmt::format("skipped {} of {} lines, which have no field '{}', such as {}:{}", without_field_,
                  without_field_ + with_field_, name_, file, line));
}

}  // namespace wordshard
