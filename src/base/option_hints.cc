#include "wordshard/base/option_hints.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>
#include <vector>

#include "wordshard/base/settings.h"
#include "wordshard/base/strings.h"

namespace wordshard {
namespace {

// Other programs' flags, in lower case and with dashes.
constexpr auto kPeerFlags = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"binary", "the convert command, after training"},
    {"corpus-file", "--corpus"},
    {"distance-weighting", "--weighting"},
    {"embedding-size", "--dim"},
    {"epoch", "--epochs"},
    {"eta", "--learning-rate"},
    {"input", "--corpus"},
    {"input-file", "--counts"},
    {"iter", "--epochs"},
    {"lr", "--learning-rate"},
    {"num-epochs", "--epochs"},
    {"overflow-file", "--scratch"},
    {"pretrainedvectors", "--init"},
    {"save-file", "--output"},
    {"shard-size", "--block-size"},
    {"size", "--dim"},
    {"train", "--corpus"},
    {"vector-size", "--dim"},
    {"window-size", "--window"},
    {"workers", "--threads"},
    {"ws", "--window"},
});

std::size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string> NearestName(std::string_view typed, std::span<const std::string> names) {
  std::optional<std::string> nearest;
  std::size_t least = 3;
  for (const std::string& name : names) {
    std::size_t distance = EditDistance(typed, name);
    if (distance > 2 && typed.size() > 2 && name.starts_with(typed)) distance = 2;
    if (distance < least) {
      least = distance;
      nearest = name;
    }
  }
  return nearest;
}

std::string NameHint(std::string_view typed, std::span<const std::string> names,
                     const std::map<std::string, std::string>& hints) {
  typed.remove_prefix(std::min(typed.find_first_not_of('-'), typed.size()));
  const std::string name = OptionName(AsciiLower(typed));
  if (hints.contains(name)) return "; use " + hints.at(name);
  const bool trains = std::ranges::find(names, "corpus") != names.end();
  for (const auto& [theirs, ours] : kPeerFlags) {
    if (trains && theirs == name) return "; use " + std::string(ours);
  }
  if (const auto nearest = NearestName(name, names)) return "; use --" + *nearest;
  return "; --help lists them";
}

}  // namespace wordshard
