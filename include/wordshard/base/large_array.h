// A large array of plain values, with a Matrix's memory.
#pragma once

#include <cstddef>
#include <span>

#include "wordshard/base/matrix.h"
#include "wordshard/base/parallel.h"

namespace wordshard {

// Starts as zeros, and takes memory only where it is touched, so many threads can share that cost.
template <class Plain>
class LargeArray {
 public:
  explicit LargeArray(std::size_t size)
      : memory_(1, DivideRoundingUp(size * sizeof(Plain), sizeof(float))),
        values_(reinterpret_cast<Plain*>(memory_.view().data()), size) {}

  [[nodiscard]] std::span<Plain> view() { return values_; }
  [[nodiscard]] std::span<const Plain> view() const { return values_; }

 private:
  Matrix memory_;
  std::span<Plain> values_;
};

}  // namespace wordshard
