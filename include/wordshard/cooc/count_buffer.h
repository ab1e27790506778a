// Room for counts that grows as it is needed.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "wordshard/base/copy.h"
#include "wordshard/base/large_array.h"

namespace wordshard {

// Unlike a vector it lies outside malloc's heaps, on huge pages. Threads wait for each other to
// grow those heaps, and one thread takes as long to return them as many take to count.
template <class Plain>
class CountBuffer {
 public:
  // Keeps the first `kept` values if it has to move.
  std::span<Plain> Room(std::size_t size, std::size_t kept = 0) {
    if (size > values_.view().size()) {
      constexpr std::size_t kHugePage = 2 << 20;
      std::size_t bytes = std::max(size, 2 * values_.view().size()) * sizeof(Plain);
      if (bytes > kHugePage / 2) bytes = DivideRoundingUp(bytes, kHugePage) * kHugePage;
      LargeArray<Plain> larger(bytes / sizeof(Plain));
      CopyRange(values_.view().first(kept), larger.view().begin());
      values_ = std::move(larger);
    }
    return values_.view().first(size);
  }

 private:
  LargeArray<Plain> values_{0};
};

}  // namespace wordshard
