// A study's text as it was read, kept in the study's folder so that no job need read it again.
#pragma once

#include <string>
#include <vector>

#include "wordshard/job/job.h"
#include "wordshard/study/grid.h"
#include "wordshard/text/corpus.h"

namespace wordshard {

// The calls that take a job are collective. Any number of ranks can load what others saved.
class SavedText {
 public:
  SavedText(const std::string& study_folder, StudyText text);

  // False unless an earlier job saved this text, and its files have not changed since.
  bool Open(const Job& job);
  // Reads the text itself, and saves all but its tokens.
  [[nodiscard]] Corpus Read(Job& job);
  void SaveTokens(const Job& job, const Corpus& corpus) const;
  // From the saved tokens, or from the text if they are gone.
  [[nodiscard]] Corpus Load(Job& job) const;
  void DropTokens() const;

  // These hold once Open or Read has succeeded.
  [[nodiscard]] const Settings& origin() const { return origin_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] Vocabulary ReadVocabulary() const;
  // Frequent words, with the likeliest to be content words first.
  [[nodiscard]] std::vector<std::string> ReadContentWords() const;

 private:
  [[nodiscard]] std::string IndexPath() const { return folder_ + "/index.h5"; }
  [[nodiscard]] std::string PartPath(std::size_t part) const;

  StudyText text_;
  std::string folder_;
  Settings origin_;
  std::uint64_t size_ = 0;
  std::uint64_t checksum_ = 0;
  int parts_ = 0;  // Each rank that read the text saved its share.
};

}  // namespace wordshard
