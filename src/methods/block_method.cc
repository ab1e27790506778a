#include "wordshard/methods/block_method.h"

#include <algorithm>

namespace wordshard {

std::vector<WordMatrix> SummedOutputs(std::size_t dim) {
  return {{"vectors", dim}, {"word_rows", dim}, {"context_vectors", dim}};
}

void FinishSummed(BlockParameters rows, BlockParameters columns,
                  std::span<const MatrixView> results) {
  std::ranges::transform(rows[0].padded(), columns[0].padded(), results[0].data(), std::plus());
  std::ranges::copy(rows[0].padded(), results[1].data());
  std::ranges::copy(columns[0].padded(), results[2].data());
}

}  // namespace wordshard
