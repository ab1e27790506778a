// The wordshard program.
#pragma once

#include <string>
#include <vector>

namespace wordshard {

// Runs the command that the arguments name, reports any failure, and returns the exit status.
[[nodiscard]] int RunProgram(const std::vector<std::string>& arguments);

}  // namespace wordshard
