// Runs the Python package that draws a study's report.
#pragma once

#include <string>

namespace wordshard {

// The system's own, where there is one, since that is the one that sees the system's packages.
[[nodiscard]] std::string DefaultPython();

// `folder` holds study.json.
void WriteReport(const std::string& python, const std::string& folder);

}  // namespace wordshard
