// INI files, split into sections and entries that remember where they stand.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "wordshard/base/error.h"

namespace wordshard {

struct ConfigEntry {
  std::string file;
  std::uint64_t line = 0;
  std::string name;  // As an option's, without the dashes in front.
  std::string value;

  [[nodiscard]] InputError Fault(const std::string& cause) const {
    return InputError({.file = file, .line = line, .cause = cause});
  }
};

struct ConfigSection {
  ConfigEntry heading;  // Its value is the text between the brackets.
  std::vector<ConfigEntry> entries;
};

// The first section has no heading: it holds what stands above any.
[[nodiscard]] std::vector<ConfigSection> ReadConfigFile(const std::string& path);

}  // namespace wordshard
