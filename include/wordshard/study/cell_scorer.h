// Scores a study's cells on one vocabulary, and writes all that the report needs.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "wordshard/eval/evaluation.h"
#include "wordshard/study/saved_text.h"
#include "wordshard/study/study_folder.h"

namespace wordshard {

struct StudyTests {
  TestSets sets;  // May be empty.
  EvalOptions options;
  std::vector<std::string> map_words;
};

// Writes study.json, and the files in scores/ that it names and that are not there yet. Returns how
// many cells have no scores; their entries say why.
std::size_t ScoreCells(const std::string& name, const Grid& grid, const StudyFolder& folder,
                       std::span<const SavedText> texts, const StudyTests& tests, int threads);

}  // namespace wordshard
