// Any bytes, packed or not, give valid UTF-8 or an Error.
#include <cstdlib>

#include "support/files.h"
#include "wordshard/base/error.h"
#include "wordshard/text/decoder.h"
#include "wordshard/text/ordered_work.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  constexpr std::size_t kLongestText = 1 << 20;  // A few bytes may unpack to gigabytes.
  static const TemporaryFolder folder;
  (void)ErrorFrom([&] {
    Decoder decoder({size % 8 == 0 ? "utf-16" : "utf-8", Decoding::BadBytes::kReplace}, "");
    std::string text;
    WorkerPool pool(1 + static_cast<int>(size % 2));
    for (ByteSource source(folder.Write("in.gz", {bytes, size}), &pool); source.NextMember();) {
      decoder.Decode(source.member(), [&](std::string_view piece) {
        text += piece;
        if (text.size() > kLongestText) throw Error("enough");
      });
    }
    if (!IsValidUtf8(text)) std::abort();
  });
  return 0;
}

}  // namespace wordshard
