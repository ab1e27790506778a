// The option that names a corpus, and the files that reading one takes.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "wordshard/base/options.h"
#include "wordshard/text/file_uses.h"
#include "wordshard/text/text_rules.h"

namespace wordshard {

void DeclareCorpus(OptionSet& option, std::vector<std::string>& paths);

void ReadsText(FileUses& files, std::span<const std::string> corpus, const TextRules& rules);
void ReadsText(FileUses& files, std::span<const std::string> corpus, const TextOptions& options);

}  // namespace wordshard
