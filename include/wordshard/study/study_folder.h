// Where a study keeps its work. A file's name is a hash of all that decides its contents, so a
// finished cell is found again and a changed setting leaves the others alone.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "wordshard/base/settings.h"
#include "wordshard/comm/communicator.h"
#include "wordshard/study/grid.h"

namespace wordshard {

[[nodiscard]] std::string Fingerprint(const Settings& settings);

struct StudyFolder {
  std::string path;
  std::vector<Settings> origins;  // Of the grid's texts, as far as they have been read.

  [[nodiscard]] std::string PathOf(const std::string& name) const;
  [[nodiscard]] std::string ModelOf(const StudyCell& cell) const;
  // For a cell that trains on counts.
  [[nodiscard]] std::string CountsOf(const StudyCell& cell) const;
};

// Holds why the last attempt to make that file failed.
[[nodiscard]] inline std::string FailureOf(const std::string& path) { return path + ".failed"; }

// Collective. The last rank's answer, as only it may have seen a new file yet.
[[nodiscard]] bool OnLastRank(const Communicator& world, const std::function<bool()>& question);

void WriteWholeFile(const std::string& path, std::string_view text);

}  // namespace wordshard
