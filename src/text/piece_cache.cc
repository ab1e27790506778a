#include "wordshard/text/piece_cache.h"

#include <utility>

namespace wordshard {

void ShortPieceCache::Insert(Key key, std::uint32_t value) {
  slots_[Probe(key)] = {key.head, key.tail, value};
  if (2 * ++size_ <= slots_.size()) return;
  --shift_;
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
    if (slot.head != 0) slots_[Probe({slot.head, slot.tail})] = slot;
  }
}

}  // namespace wordshard
