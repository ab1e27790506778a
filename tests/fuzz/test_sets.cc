// Any bytes, as a test set or a word list, give sound items or an Error.
#include "wordshard/eval/test_sets.h"

#include <cmath>
#include <cstdlib>

#include "support/files.h"
#include "wordshard/eval/synonyms.h"
#include "wordshard/text/word_list.h"

namespace wordshard {

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  static const TemporaryFolder folder;
  const std::string path = folder.Write("set", {bytes, size});
  (void)ErrorFrom([&] { (void)ReadWordList(path, {.lowercase = true}); });
  for (const TestPaths& paths :
       {TestPaths{.similarity = {path}}, TestPaths{.analogy = {path}},
        TestPaths{.either = {path}, .score_column = static_cast<int>(size % 5)}}) {
    (void)ErrorFrom([&] {
      for (const SimilaritySet& set : TestSets::Load(paths).similarity) {
        for (const RatedPair& pair : set.pairs) {
          if (pair.first.empty() || pair.second.empty() || !std::isfinite(pair.score)) std::abort();
        }
        (void)GoldLists(set);
      }
    });
  }
  return 0;
}

}  // namespace wordshard
