// Options that several commands declare in the same words.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "wordshard/base/options.h"
#include "wordshard/eval/test_sets.h"
#include "wordshard/text/file_uses.h"
#include "wordshard/text/text_rules.h"

namespace wordshard {

void DeclareVectors(OptionSet& option, std::string& path);
void DeclareCorpus(OptionSet& option, std::vector<std::string>& paths);
void DeclareThreads(OptionSet& option, int& threads);
void DeclareTestSets(OptionSet& option, TestPaths& paths);

// The files that those options name.
void ReadsText(FileUses& files, std::span<const std::string> corpus, const TextRules& rules);
void ReadsText(FileUses& files, std::span<const std::string> corpus, const TextOptions& options);
void ReadsTestSets(FileUses& files, const TestPaths& paths);

}  // namespace wordshard
