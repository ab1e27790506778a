#include "wordshard/text/word_table.h"

#include <bit>
#include <utility>

#include "wordshard/base/error.h"

namespace wordshard {

WordId WordTable::Insert(std::string_view word, std::uint64_t key) {
  constexpr std::size_t kMostWords = (std::size_t{1} << 31) - 1;  // A token's top bit is a flag.
  if (size() == kMostWords) throw Error("there are more than {} distinct words.", kMostWords);
  const auto id = static_cast<WordId>(size());
  slots_[Probe(word, key)] = {key, static_cast<std::uint32_t>(word.size()), id};
  letters_ += word;
  starts_.push_back(letters_.size());
  Reserve(size());
  return id;
}

void WordTable::Reserve(std::size_t words) {
  if (8 * words <= 5 * slots_.size()) return;
  const std::size_t slots = std::bit_ceil((8 * words + 4) / 5);
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(slots))) {
    if (slot.id == kNone) continue;
    // The strings differ, so their letters need no visit.
    std::size_t i = Home(slot.length, slot.key);
    while (slots_[i].id != kNone) i = (i + 1) & (slots - 1);
    slots_[i] = slot;
  }
}

}  // namespace wordshard
