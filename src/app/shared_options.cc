#include "app/shared_options.h"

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

void ReadsText(FileUses& files, std::span<const std::string> corpus, const TextRules& rules) {
  files.Reads("--corpus", corpus);
  files.Reads("--keep-words", rules.keep_words).Reads("--stop-words", rules.stop_words);
}

void ReadsText(FileUses& files, std::span<const std::string> corpus, const TextOptions& options) {
  ReadsText(files.Reads("--word-list", options.word_list), corpus, options.rules);
}

void ReadsTestSets(FileUses& files, const TestPaths& paths) {
  files.Reads("--evaluate", paths.either).Reads("--similarity", paths.similarity);
  files.Reads("--analogy", paths.analogy).Reads("--synonyms", paths.synonyms);
}

}  // namespace wordshard
