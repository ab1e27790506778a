#include "wordshard/eval/test_set_options.h"

namespace wordshard {

void DeclareTestSets(OptionSet& option, TestPaths& paths) {
  option("evaluate", paths.either, "PATH",
         "Similarity and analogy sets, or folders of them, told apart by their contents.");
  option("similarity", paths.similarity, "PATH", "Sets of rated word pairs, or folders of them.");
  option("analogy", paths.analogy, "PATH", "Sets of analogy questions, or folders of them.");
  option("synonyms", paths.synonyms, "PATH", "Sets of rated word pairs, for the synonym test.");
  option("score-column", paths.score_column, {1, 10'000},
         "The column that holds a pair's score, where that is not clear.");
}

void ReadsTestSets(FileUses& files, const TestPaths& paths) {
  files.Reads("--evaluate", paths.either).Reads("--similarity", paths.similarity);
  files.Reads("--analogy", paths.analogy).Reads("--synonyms", paths.synonyms);
}

}  // namespace wordshard
