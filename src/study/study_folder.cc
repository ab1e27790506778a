#include "wordshard/study/study_folder.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "wordshard/base/random.h"
#include "wordshard/base/strings.h"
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

std::string Quoted(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    const auto byte = static_cast<unsigned char>(c);
    quoted += byte < ' ' ? fmt::format("\\u{:04x}", byte) : std::string(1, c);
  }
  return quoted + '"';
}

}  // namespace

// Stored files are named by this, so the text that it hashes must never change. That is why no JSON
// library writes it.
std::string Fingerprint(const Settings& settings) {
  std::vector<std::string> members;
  for (const auto& [name, value] : settings) {
    const auto* text = std::get_if<std::string>(&value);
    members.push_back(Quoted(name) + ": " + (text != nullptr ? Quoted(*text) : ToString(value)));
  }
  return fmt::format("{:016x}", StableHash('{' + Join(members, ", ") + '}'));
}

std::string StudyFolder::PathOf(const std::string& name) const {
  return std::filesystem::path(path) / name;
}

std::string StudyFolder::ModelOf(const StudyCell& cell) const {
  if (cell.published()) return cell.vectors;
  Settings settings = cell.recipe.Used();
  for (const auto& [key, value] : cell.recipe.Unrecorded()) {
    if (settings[key] == value && std::ranges::count(kFirstOptions, key) == 0) settings.erase(key);
  }
  settings.insert(origins[cell.text].begin(), origins[cell.text].end());
  return PathOf(fmt::format("models/{}-{}.h5", cell.recipe.method().name, Fingerprint(settings)));
}

std::string StudyFolder::CountsOf(const StudyCell& cell) const {
  return PathOf(fmt::format("models/counts-{}-{}.h5",
                            cell.recipe.CountsNeeded().value().counting.block_size,
                            Fingerprint(origins[cell.text])));
}

bool OnLastRank(const Communicator& world, const std::function<bool()>& question) {
  int answer = 0;
  world.Together([&] { answer = world.is_last() && question() ? 1 : 0; });
  return world.Allreduce(answer, Reduction::kMax) != 0;
}

void WriteWholeFile(const std::string& path, std::string_view text) {
  AtomicFile file(path);
  file.Write(text);
  file.Commit();
}

}  // namespace wordshard
