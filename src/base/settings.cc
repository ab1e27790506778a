#include "wordshard/base/settings.h"

#include <fmt/format.h>

#include <algorithm>

namespace wordshard {

std::string ToString(const Setting& setting) {
  return std::visit([](const auto& value) { return fmt::to_string(value); }, setting);
}

std::string OptionName(std::string key) {
  std::ranges::replace(key, '_', '-');
  return key;
}

}  // namespace wordshard
