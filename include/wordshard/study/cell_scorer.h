// Scores a study's cells on one vocabulary, item by item, so that a report can pair them.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "wordshard/base/json.h"
#include "wordshard/eval/evaluation.h"
#include "wordshard/study/study_folder.h"

namespace wordshard {

struct StudyTests {
  TestSets sets;
  EvalOptions options;
  std::vector<std::string> map_words;
};

class CellScorer {
 public:
  // Narrows the corpus's vocabulary to the words that all the published vectors have.
  CellScorer(const StudyFolder& folder, std::span<const StudyCell> cells, Vocabulary vocabulary,
             const StudyTests& tests, int threads);

  // The cell's entry in study.json, which names the file of its scores or says why it has none.
  [[nodiscard]] std::string Describe(const StudyCell& cell);
  [[nodiscard]] std::size_t words() const { return vocabulary_.size(); }
  [[nodiscard]] std::size_t failures() const { return failures_; }

 private:
  void KeepWordsOf(const Lexicon& published);
  [[nodiscard]] std::string ScoreItems(const std::string& model_path) const;
  void AddResults(const StudyCell& cell, JsonObject& entry) const;

  const StudyFolder& folder_;
  Vocabulary vocabulary_;
  const StudyTests& tests_;
  int threads_;
  std::string tests_fingerprint_;
  std::map<std::string, std::size_t> published_columns_;
  std::map<std::string, std::string> unreadable_;  // Published files, and why.
  std::size_t failures_ = 0;
};

}  // namespace wordshard
