// Users' own lists of words.
#pragma once

#include <string>
#include <vector>

#include "wordshard/text/text_rules.h"
#include "wordshard/text/word_table.h"

namespace wordshard {

// Each line's word, which a count may follow; or those in the column that is headed "word".
[[nodiscard]] std::vector<std::string> ReadListedWords(const std::string& path);
// The same, spelt as `rules` spell the corpus.
[[nodiscard]] WordTable ReadWordList(const std::string& path, const TextRules& rules);

}  // namespace wordshard
