// A user's own list of the words that are to get vectors.
#pragma once

#include <string>

#include "wordshard/text/text_rules.h"
#include "wordshard/text/word_table.h"

namespace wordshard {

// Each line's first word, spelt as `rules` spell the corpus. A count may follow it.
[[nodiscard]] WordTable ReadWordList(const std::string& path, TextRules rules);

}  // namespace wordshard
