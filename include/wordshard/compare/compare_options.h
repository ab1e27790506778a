// The options of a comparison, of one group of runs or of two.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "wordshard/base/options.h"

namespace wordshard {

struct CompareOptions {
  std::vector<std::string> words;
  int top = -1;  // All, unless it is positive.
  int neighbors = 10;
  double fdr = 0.05;

  void Declare(OptionSet& option) {
    option("words", words, "WORD", "List only these words.");
    option("top", top, {0, 2'000'000'000},
           "List only this many words; 0 lists all. By default 30 in a table, and all in JSON.");
    option("neighbors", neighbors, {1, 1000}, "How many nearest words count as neighbours.");
    option("fdr", fdr, {0, 1},
           "The false discovery rate: the share of the words called changed that may be so by "
           "chance.");
  }
  [[nodiscard]] std::size_t Listed(std::size_t available) const {
    return top > 0 ? std::min<std::size_t>(top, available) : available;
  }
};

}  // namespace wordshard
