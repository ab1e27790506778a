// WEAT: whether one list of target words is nearer than another to one of two lists of attributes.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "wordshard/eval/lexicon.h"

namespace wordshard {

struct NamedWords {
  std::string name;
  std::vector<std::string> words;
};

// The targets X and Y, and then the attributes A and B.
using AssociationLists = std::array<NamedWords, 4>;

struct AssociationScore {
  double effect_size = 0;  // Positive where X goes with A, and Y with B.
  double p_value = 1;      // One-sided, over the ways to split the targets in two.
};

struct Association {
  AssociationLists used;
  std::array<std::vector<std::string>, 4> missing;  // From one run or more.
  std::vector<AssociationScore> runs;
  // The mean effect size, and the test on each target's mean association over the runs.
  AssociationScore overall;
  bool exact = false;  // Whether every split was tried.
  // 95%, for resampled runs. NaN for a single run.
  std::array<double, 2> interval{};

  [[nodiscard]] std::string Text() const;
  [[nodiscard]] std::string Json() const;
};

// Takes runs one at a time, and keeps only the listed words' vectors.
class AssociationTest {
 public:
  // A word that stands first in all four lists is their header, and is left out.
  explicit AssociationTest(AssociationLists lists);

  void Add(const Lexicon& lexicon);
  // On the words that every run has. Throws if a list has none.
  [[nodiscard]] Association Result() const;

 private:
  AssociationLists lists_;
  // For each run and list, a unit vector for each word, or zeros.
  std::vector<std::array<Matrix, 4>> vectors_;
  std::vector<std::string> checksums_;  // Of the runs' texts, where they are recorded.
};

}  // namespace wordshard
