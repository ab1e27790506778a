// Any bytes, as a config file or as a line of JSON Lines, give entries or text, or an Error.
#include <cstdlib>

#include "support/files.h"
#include "wordshard/base/config_file.h"
#include "wordshard/prepare/json_lines.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  static const TemporaryFolder folder;
  const std::string_view text(bytes, size);
  (void)ErrorFrom([&] { (void)ReadConfigFile(folder.Write("config", text)); });
  (void)ErrorFrom([&] {
    JsonField field("text");
    if (!IsValidUtf8(field.TextOf(text, "lines", 1))) std::abort();
    field.Report();
  });
  return 0;
}

}  // namespace wordshard
