// Runs the Python package that draws a study's report.
#pragma once

#include <string>

namespace wordshard {

// The first python3, of those in the usual places, that has the report's libraries.
[[nodiscard]] std::string DefaultPython();

// `folder` holds study.json.
void WriteReport(const std::string& python, const std::string& folder);

}  // namespace wordshard
