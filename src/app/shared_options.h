// Options that several commands declare in the same words, and their checks.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "wordshard/base/options.h"
#include "wordshard/eval/test_sets.h"

namespace wordshard {

void DeclareVectors(OptionSet& option, std::string& path);
void DeclareCorpus(OptionSet& option, std::vector<std::string>& paths);
void DeclareThreads(OptionSet& option, int& threads);
void DeclareTestSets(OptionSet& option, TestPaths& paths);

// Throws if `output` cannot be written, or would replace one of `inputs` or a file within one.
void CheckOutput(const std::string& output, std::span<const std::string> inputs);

}  // namespace wordshard
