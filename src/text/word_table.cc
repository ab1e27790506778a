#include "wordshard/text/word_table.h"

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
  if (8 * size() > 5 * slots_.size()) {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.id != kNone) slots_[Probe((*this)[slot.id], slot.key)] = slot;
    }
  }
  return id;
}

}  // namespace wordshard
