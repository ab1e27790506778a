// Any bytes, as a file of vectors, give a sound model or an Error.
#include <algorithm>
#include <cstdlib>

#include "support/files.h"
#include "wordshard/model/formats.h"

namespace wordshard {

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  static const TemporaryFolder folder;
  const std::string_view contents(bytes, size);
  if (contents.find("\x89HDF") != std::string_view::npos) return -1;  // HDF5's reader is not ours.
  (void)ErrorFrom([&] {
    const Model model =
        LoadModel(folder.Write("vectors", contents), ModelParts::kAll, [](std::string_view) {});
    if (model.vectors.rows() != model.vocabulary.size() || !AllFinite(model.vectors.view()))
      std::abort();
    (void)model.VectorOf("unknown");
  });
  return 0;
}

}  // namespace wordshard
