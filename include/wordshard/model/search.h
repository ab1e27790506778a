// Finds the rows of a matrix that have the greatest cosines with given directions.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "wordshard/base/large_array.h"
#include "wordshard/kernels/products.h"
#include "wordshard/kernels/screening.h"
#include "wordshard/text/word_table.h"

namespace wordshard {

struct Neighbor {
  WordId row = 0;
  float score = 0;
};

// Best first. A tie goes to the earlier row.
using Ranking = std::vector<Neighbor>;

// The first pass only rules out rows that cannot be among the best. Every score comes from the
// floats, so results depend on neither that pass, nor the threads, nor the other queries.
class VectorSearch {
 public:
  using Excluded = std::function<bool(std::size_t query, WordId row)>;

  // `rows` may have any lengths, and must outlive this. A first pass in bytes holds a copy of them
  // in a quarter of their memory.
  VectorSearch(ConstMatrixView rows, int threads, bool in_bytes = MultipliesBytesFast());

  // The `count` best rows for each query, which is a unit vector.
  [[nodiscard]] std::vector<Ranking> Nearest(ConstMatrixView queries, std::size_t count,
                                             const Excluded& excluded) const;
  // The same by any score, which is taken for every row.
  [[nodiscard]] Ranking Best(const std::function<float(WordId)>& score, std::size_t count,
                             const std::function<bool(WordId)>& excluded) const;
  // `direction` is a unit vector, and a row of a Matrix.
  [[nodiscard]] float Cosine(const float* direction, WordId row) const;

 private:
  [[nodiscard]] std::vector<Ranking> NearestAtOnce(ConstMatrixView queries, std::size_t count,
                                                   const Excluded& excluded) const;

  ConstMatrixView rows_;
  int threads_;
  bool in_bytes_;
  std::vector<float> inverse_lengths_;
  std::vector<Rounding> roundings_;
  LargeArray<std::uint8_t> bytes_;
};

}  // namespace wordshard
