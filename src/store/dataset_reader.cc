#include "wordshard/store/dataset_reader.h"

#include <algorithm>
#include <cstring>

namespace wordshard {

void DatasetReader::ReadRows(std::uint64_t first_row, MatrixView rows) const {
  const std::size_t columns = rows.columns();
  Read(first_row * columns * sizeof(float),
       std::as_writable_bytes(rows.padded().first(rows.rows() * columns)));
  for (std::size_t i = rows.rows(); columns < rows.stride() && i-- > 0;) {
    float* const row = rows.row(i).data();
    std::memmove(row, rows.data() + i * columns, columns * sizeof(float));
    std::fill(row + columns, row + rows.stride(), 0);
  }
}

}  // namespace wordshard
