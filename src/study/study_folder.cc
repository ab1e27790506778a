#include "wordshard/study/study_folder.h"

#include "wordshard/base/json.h"
#include "wordshard/base/random.h"
#include "wordshard/store/atomic_file.h"

namespace wordshard {

std::string Fingerprint(const Settings& settings) {
  return fmt::format("{:016x}", StableHash(JsonObject(settings).text()));
}

std::string StudyFolder::ModelOf(const StudyCell& cell) const {
  if (cell.published()) return cell.vectors;
  Settings settings = cell.recipe.Used();
  settings.insert(origin.begin(), origin.end());
  return PathOf(fmt::format("models/{}-{}.h5", cell.recipe.method().name, Fingerprint(settings)));
}

std::string StudyFolder::CountsOf(int block_size) const {
  return PathOf(fmt::format("models/counts-{}-{}.h5", block_size, Fingerprint(origin)));
}

void WriteWholeFile(const std::string& path, std::string_view text) {
  AtomicFile file(path);
  file.Write(text);
  file.Commit();
}

}  // namespace wordshard
