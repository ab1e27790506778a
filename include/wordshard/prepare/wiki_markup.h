// Turns MediaWiki markup into the text that a reader of the article sees.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace wordshard {

struct WikiSite {
  // Links into these show no text. In lower case; a dump adds its own language's names.
  std::set<std::string, std::less<>> hidden_namespaces = {"file", "image", "media", "category"};
};

// Drops templates, tables, references, formulas, images and addresses. Takes and gives valid UTF-8,
// in time that is linear in its length.
[[nodiscard]] std::string StripWikiMarkup(std::string_view markup, const WikiSite& site);

}  // namespace wordshard
