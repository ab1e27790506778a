// Gives each word one spelling. All text here is valid UTF-8.
#pragma once

#include <string>
#include <string_view>

#include "wordshard/text/text_rules.h"

namespace wordshard {

// Composed (NFC), and with case folded if asked. Folding respells: "Maße" becomes "masse".
[[nodiscard]] std::string Normalize(std::string_view text, bool fold_case);

// As a corpus that is read by `rules` spells it.
[[nodiscard]] std::string Spell(std::string_view text, const TextRules& rules);

}  // namespace wordshard
