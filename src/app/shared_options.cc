#include "app/shared_options.h"

namespace wordshard {

void DeclareVectors(OptionSet& option, std::string& path) {
  option("vectors", path, "VECTORS",
         "A model: HDF5, word2vec text or binary, GloVe text or fastText .bin.");
  option.Positional();
  option.Required();
}

void DeclareThreads(OptionSet& option, int& threads) {
  option("threads", threads, {1, 4096}, "By default, as many as there are CPUs to use.");
}

}  // namespace wordshard
