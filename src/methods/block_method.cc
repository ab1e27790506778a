#include "wordshard/methods/block_method.h"

#include <algorithm>

#include "wordshard/base/copy.h"

namespace wordshard {

std::vector<WordMatrix> SummedOutputs(std::size_t dim) {
  return {{"vectors", dim}, {"word_rows", dim}, {"context_vectors", dim}};
}

void FinishSummed(BlockParameters rows, BlockParameters columns,
                  std::span<const MatrixView> results) {
  std::ranges::transform(rows[0].padded(), columns[0].padded(), results[0].data(), std::plus());
  CopyRange(rows[0].padded(), results[1].data());
  CopyRange(columns[0].padded(), results[2].data());
}

void StartSummed(const Model& start, std::string_view method, WordId word, Side side,
                 std::span<float> values) {
  if (start.setting("method") == method && start.word_rows.rows() > 0 &&
      start.context_vectors.rows() > 0) {
    const Matrix& rows = side == Side::kRows ? start.word_rows : start.context_vectors;
    CopyRange(rows.row(word), values.begin());
    return;
  }
  std::ranges::transform(start.vectors.row(word), values.begin(), [](float x) { return x / 2; });
}

}  // namespace wordshard
