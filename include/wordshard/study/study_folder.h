// Where a study keeps its work. A file's name is a hash of all that decides its contents, so a
// finished cell is found again and a changed setting leaves the others alone.
#pragma once

#include <string>

#include "wordshard/base/settings.h"
#include "wordshard/study/grid.h"

namespace wordshard {

[[nodiscard]] std::string Fingerprint(const Settings& settings);

struct StudyFolder {
  std::string path;
  Settings origin;  // Of the corpus.

  [[nodiscard]] std::string PathOf(const std::string& name) const { return path + '/' + name; }
  [[nodiscard]] std::string ModelOf(const StudyCell& cell) const;
  // Holds why the cell's last training failed.
  [[nodiscard]] std::string FailureOf(const StudyCell& cell) const {
    return ModelOf(cell) + ".failed";
  }
  [[nodiscard]] std::string CountsOf(int block_size) const;
};

void WriteWholeFile(const std::string& path, std::string_view text);

}  // namespace wordshard
