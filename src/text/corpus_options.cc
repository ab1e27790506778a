#include "wordshard/text/corpus_options.h"

namespace wordshard {

void DeclareCorpus(OptionSet& option, std::vector<std::string>& paths) {
  option("corpus", paths, "PATH",
         "Text files and folders, plain or compressed; - is standard input.");
}

void ReadsText(FileUses& files, std::span<const std::string> corpus, const TextRules& rules) {
  files.Reads("--corpus", corpus);
  files.Reads("--keep-words", rules.keep_words).Reads("--stop-words", rules.stop_words);
}

void ReadsText(FileUses& files, std::span<const std::string> corpus, const TextOptions& options) {
  ReadsText(files.Reads("--word-list", options.word_list), corpus, options.rules);
}

}  // namespace wordshard
