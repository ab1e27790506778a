// Options that several commands declare in the same words.
#pragma once

#include <string>

#include "wordshard/base/options.h"
#include "wordshard/eval/test_set_options.h"
#include "wordshard/text/corpus_options.h"

namespace wordshard {

void DeclareVectors(OptionSet& option, std::string& path);
void DeclareThreads(OptionSet& option, int& threads);

}  // namespace wordshard
