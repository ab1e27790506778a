// The non-zero cells of a block, as exact integers.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "wordshard/base/parallel.h"

namespace wordshard {

#pragma pack(push, 4)
struct Count {
  std::uint16_t row = 0;  // Both are places within their blocks.
  std::uint16_t column = 0;
  std::uint64_t value = 0;
  bool operator==(const Count&) const = default;
};
#pragma pack(pop)

// The parts' cells by row and then column, with repeats added together. Throws on overflow.
[[nodiscard]] std::vector<Count> SumCounts(std::span<const std::span<const Count>> parts,
                                           std::size_t block_size);

// A dense row of sums that can list the few in use without a sort or a full scan.
class SparseAccumulator {
 public:
  explicit SparseAccumulator(std::size_t size)
      : sums_(size), used_(DivideRoundingUp(size, 64)), used_words_(DivideRoundingUp(size, 4096)) {}

  // Returns the new sum.
  std::uint64_t Add(std::size_t index, std::uint64_t value) {
    used_[index / 64] |= std::uint64_t{1} << index % 64;
    used_words_[index / 4096] |= std::uint64_t{1} << index / 64 % 64;
    return sums_[index] += value;
  }

  // Calls take(index, sum) in order, and leaves all zero.
  template <class Take>
  void Drain(const Take& take) {
    for (std::size_t group = 0; group < used_words_.size(); ++group) {
      for (auto words = std::exchange(used_words_[group], 0); words != 0; words &= words - 1) {
        const std::size_t word = 64 * group + std::countr_zero(words);
        for (auto bits = std::exchange(used_[word], 0); bits != 0; bits &= bits - 1) {
          const std::size_t index = 64 * word + std::countr_zero(bits);
          take(index, std::exchange(sums_[index], 0));
        }
      }
    }
  }

 private:
  std::vector<std::uint64_t> sums_;
  std::vector<std::uint64_t> used_;        // A bit for each sum.
  std::vector<std::uint64_t> used_words_;  // A bit for each element of `used_`.
};

}  // namespace wordshard
