#include "wordshard/study/earlier_work.h"

#include <filesystem>

#include "wordshard/base/progress.h"
#include "wordshard/study/study_folder.h"

namespace wordshard {

namespace fs = std::filesystem;

Preset FollowEarlierWork(const std::string& folder, std::span<StudyText> texts) {
  const fs::path models = fs::path(folder) / "models";
  std::vector<bool> followed(texts.size());
  bool predates_presets = false;
  for (const fs::directory_entry& entry : fs::directory_iterator(models)) {
    const bool stopped = entry.path().extension() == ".checkpoint";
    const fs::path path = stopped ? entry.path() / "checkpoint.h5" : entry.path();
    if (path.extension() != ".h5") continue;
    try {
      Settings stored = Hdf5File::Open(path).ReadAttributes(stopped ? "identity" : "/");
      for (std::size_t i = 0; i < texts.size(); ++i) {
        followed[i] = followed[i] || texts[i].options.rules.FollowEdition(stored);
      }
      predates_presets |= stored.contains("method")
                              ? !stored.contains("preset")
                              : ToString(stored["wordshard_version"]).starts_with("0.1.");
    } catch (const Error&) {
      continue;  // Its own cell reports a damaged file.
    }
  }
  // The sign may have been a checkpoint, which does not last.
  const fs::path mark = models / "begun-with-reference-defaults";
  if (predates_presets && !fs::exists(mark)) WriteWholeFile(mark, "");
  if (!fs::exists(mark)) return Preset::kTuned;
  Say("this folder was begun with the defaults of --preset reference, and keeps them. For today's, "
      "put 'preset = tuned' in the config.");
  return Preset::kReference;
}

}  // namespace wordshard
