// The options that name test sets, and the files that those read.
#pragma once

#include "wordshard/base/options.h"
#include "wordshard/eval/test_sets.h"
#include "wordshard/text/file_uses.h"

namespace wordshard {

void DeclareTestSets(OptionSet& option, TestPaths& paths);
void ReadsTestSets(FileUses& files, const TestPaths& paths);

}  // namespace wordshard
