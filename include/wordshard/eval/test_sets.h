// Similarity and analogy test sets, read from files as their authors and users save them.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wordshard {

struct RatedPair {
  std::string first;
  std::string second;
  double score = 0;
  bool operator==(const RatedPair&) const = default;
};

struct SimilaritySet {
  std::string name;
  std::vector<RatedPair> pairs;
};

struct AnalogySection {
  std::string name;
  std::vector<std::array<std::string, 4>> questions;  // a is to b as c is to d.
  bool from_pairs = false;  // As in BATS, where "forge/anvil" stands for either word.
  bool operator==(const AnalogySection&) const = default;
};

struct AnalogySet {
  std::string name;
  std::vector<AnalogySection> sections;
};

// `path` names the set and places errors. Rows above the data are taken for a title or a header,
// and described in `notes`; any later row that does not fit is an error. `score_column` counts from
// 1, and 0 leaves it to be found.
[[nodiscard]] SimilaritySet ParseSimilaritySet(std::string_view text, const std::string& path,
                                               int score_column, std::vector<std::string>& notes);
[[nodiscard]] AnalogySet ParseAnalogySet(std::string_view text, const std::string& path,
                                         std::vector<std::string>& notes);

// Each entry is a file, or a folder or an archive of them.
struct TestPaths {
  std::vector<std::string> similarity;
  std::vector<std::string> analogy;
  std::vector<std::string> synonyms;
  std::vector<std::string> either;  // Similarity or analogy, as the contents show.
  int score_column = 0;
};

struct TestSets {
  std::vector<SimilaritySet> similarity;
  std::vector<AnalogySet> analogy;
  std::vector<SimilaritySet> synonyms;
  std::vector<std::string> notes;

  [[nodiscard]] static TestSets Load(const TestPaths& paths);
  [[nodiscard]] bool empty() const {
    return similarity.empty() && analogy.empty() && synonyms.empty();
  }
};

}  // namespace wordshard
