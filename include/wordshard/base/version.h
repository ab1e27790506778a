// The program's version.
#pragma once

#include <string>

namespace wordshard {

[[nodiscard]] std::string Version();

}  // namespace wordshard
