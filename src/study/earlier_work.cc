#include "wordshard/study/earlier_work.h"

#include "wordshard/base/progress.h"
#include "wordshard/study/study_folder.h"

namespace wordshard {

namespace fs = std::filesystem;

std::vector<StoredWork> ListStoredWork(const std::string& folder) {
  std::vector<StoredWork> work;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::path(folder) / "models")) {
    fs::path path = entry.path();
    const bool stopped = path.extension() == ".checkpoint";
    if (!stopped && path.extension() != ".h5") continue;
    try {
      const Hdf5File file = Hdf5File::Open(stopped ? path / "checkpoint.h5" : path);
      if (stopped) path.replace_extension();
      work.push_back({path, ToString(file.ReadAttributes()["wordshard_version"]),
                      file.ReadAttributes(stopped ? "identity" : "/")});
    } catch (const Error&) {
      continue;  // Its own cell reports a damaged file.
    }
  }
  return work;
}

Preset FollowEarlierWork(const std::string& folder, std::span<StudyText> texts) {
  std::vector<bool> followed(texts.size());
  bool predates_presets = false;
  for (const auto& [path, version, settings] : ListStoredWork(folder)) {
    for (std::size_t i = 0; i < texts.size(); ++i) {
      followed[i] = followed[i] || texts[i].options.rules.FollowEdition(settings);
    }
    predates_presets |=
        settings.contains("method") ? !settings.contains("preset") : version.starts_with("0.1.");
  }
  // The sign may have been a checkpoint, which does not last.
  const fs::path mark = fs::path(folder) / "models/begun-with-reference-defaults";
  if (predates_presets && !fs::exists(mark)) WriteWholeFile(mark, "");
  if (!fs::exists(mark)) return Preset::kTuned;
  Say("this folder was begun with the defaults of --preset reference, and keeps them. For today's, "
      "put 'preset = tuned' in the config.");
  return Preset::kReference;
}

}  // namespace wordshard
