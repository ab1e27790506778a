// GCC 12's std::ranges::copy takes a const source one value at a time, at a fifth of the speed.
#pragma once

#include <algorithm>

namespace wordshard {

// Returns the end of the copy.
template <class Range, class Out>
Out CopyRange(const Range& source, Out first) {
  return std::copy(source.begin(), source.end(), first);
}

}  // namespace wordshard
