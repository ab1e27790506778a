// Any UTF-8, as markup or as a dump, gives UTF-8 or an Error.
#include <cstdlib>

#include "support/files.h"
#include "wordshard/prepare/wiki_dump.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  const std::string_view text(bytes, size);
  if (!IsValidUtf8(text)) return -1;
  const auto strip = [](std::string_view markup, const WikiSite& site) {
    if (!IsValidUtf8(StripWikiMarkup(markup, site))) std::abort();
  };
  strip(text, {});
  (void)ErrorFrom([&] {
    WikiDumpReader dump(
        "dump", [&](const WikiDumpReader::Article& page) { strip(page.markup, *page.site); });
    dump.Feed(text.substr(0, size / 2));
    dump.Feed(text.substr(size / 2));
    dump.Finish();
  });
  return 0;
}

}  // namespace wordshard
