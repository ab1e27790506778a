#include "wordshard/cooc/counts.h"

#include <numeric>

#include "wordshard/base/error.h"

namespace wordshard {

std::vector<Count> SumCounts(std::span<const std::span<const Count>> parts,
                             std::size_t block_size) {
  std::vector<std::size_t> row_ends(block_size + 1);  // Starts at first, ends once filled.
  for (const auto part : parts) {
    for (const Count& count : part) ++row_ends[count.row + 1];
  }
  std::partial_sum(row_ends.begin(), row_ends.end(), row_ends.begin());
  std::vector<Count> counts(row_ends.back());
  for (const auto part : parts) {
    for (const Count& count : part) counts[row_ends[count.row]++] = count;
  }

  SparseAccumulator sums(block_size);
  std::size_t kept = 0;
  for (std::size_t next = 0; next < counts.size();) {
    const std::uint16_t row = counts[next].row;
    for (; next < row_ends[row]; ++next) {
      if (sums.Add(counts[next].column, counts[next].value) < counts[next].value) {
        throw Error("a pair of words occurs more than 79 billion times, which is the limit.");
      }
    }
    sums.Drain([&](std::size_t column, std::uint64_t value) {
      counts[kept++] = {row, static_cast<std::uint16_t>(column), value};
    });
  }
  counts.resize(kept);
  return counts;
}

}  // namespace wordshard
