#include "app/shared_options.h"

#include <filesystem>

#include "wordshard/base/error.h"
#include "wordshard/store/atomic_file.h"
#include "wordshard/text/input_files.h"

namespace wordshard {

void DeclareVectors(OptionSet& option, std::string& path) {
  option("vectors", path, "VECTORS",
         "A model: HDF5, word2vec text or binary, GloVe text or fastText .bin.");
  option.Positional();
  option.Required();
}

void DeclareCorpus(OptionSet& option, std::vector<std::string>& paths) {
  option("corpus", paths, "PATH",
         "Text files and folders, plain or compressed; - is standard input.");
}

void DeclareThreads(OptionSet& option, int& threads) {
  option("threads", threads, {1, 4096}, "By default, as many as there are CPUs to use.");
}

void DeclareTestSets(OptionSet& option, TestPaths& paths) {
  option("evaluate", paths.either, "PATH",
         "Similarity and analogy sets, or folders of them, told apart by their contents.");
  option("similarity", paths.similarity, "PATH", "Sets of rated word pairs, or folders of them.");
  option("analogy", paths.analogy, "PATH", "Sets of analogy questions, or folders of them.");
  option("synonyms", paths.synonyms, "PATH", "Sets of rated word pairs, for the synonym test.");
  option("score-column", paths.score_column, {1, 10'000},
         "The column that holds a pair's score, where that is not clear.");
}

void CheckOutput(const std::string& output, std::span<const std::string> inputs) {
  namespace fs = std::filesystem;
  CheckWritable(output);
  if (!fs::exists(output)) return;
  for (const std::string& input : inputs) {
    std::error_code reported_by_its_reader;
    if (!fs::exists(input, reported_by_its_reader)) continue;
    for (const std::string& file : ListFiles({&input, 1})) {
      if (!fs::equivalent(output, file, reported_by_its_reader)) continue;
      throw Error("writing '{}' would replace the input '{}'. Name another file.", output, file);
    }
  }
}

}  // namespace wordshard
