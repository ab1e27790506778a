#include "wordshard/study/study_folder.h"

#include <algorithm>
#include <array>

#include "wordshard/base/json.h"
#include "wordshard/base/random.h"
#include "wordshard/store/atomic_file.h"

namespace wordshard {
namespace {

// These name a model whatever their values. Any other option is left out of the name while it has
// its reference value, so adding one renames nothing. This list must never change.
constexpr auto kFirstOptions = std::to_array<std::string_view>({"block_size",
                                                                "buckets",
                                                                "confidence_base",
                                                                "confidence_exponent",
                                                                "confidence_scale",
                                                                "dim",
                                                                "epochs",
                                                                "fewest_steps",
                                                                "initial_sum",
                                                                "learning_rate",
                                                                "loss",
                                                                "max_ngram",
                                                                "method",
                                                                "min_ngram",
                                                                "negative",
                                                                "positions",
                                                                "precision",
                                                                "sample",
                                                                "seed",
                                                                "split_dim",
                                                                "weight_exponent",
                                                                "weighting",
                                                                "window",
                                                                "x_max"});

}  // namespace

std::string Fingerprint(const Settings& settings) {
  return fmt::format("{:016x}", StableHash(JsonObject(settings).text()));
}

std::string StudyFolder::ModelOf(const StudyCell& cell) const {
  if (cell.published()) return cell.vectors;
  Settings settings = cell.recipe.Used();
  for (const auto& [key, value] : cell.recipe.Unrecorded()) {
    if (settings[key] == value && std::ranges::count(kFirstOptions, key) == 0) settings.erase(key);
  }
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
