#include "wordshard/store/matrix_output.h"

#include <algorithm>

#include "wordshard/base/copy.h"
#include "wordshard/base/parallel.h"

namespace wordshard {
namespace {

using RowSource = std::function<std::span<const float>(std::size_t row, int thread)>;

void WriteAllRows(Hdf5File& file, const std::string& name, std::size_t rows, std::size_t columns,
                  int threads, const RowSource& source) {
  if (rows == 0) return file.CreateMatrix(name, rows, columns);
  constexpr std::size_t kBatchBytes = std::size_t{1} << 20;
  const DatasetWriter writer = file.CreateForThreads<float>(name, {rows, columns});
  const std::size_t row_bytes = columns * sizeof(float);
  const std::size_t batch_rows = DivideRoundingUp(kBatchBytes, row_bytes);
  ParallelBatches(threads, rows, batch_rows, [&](Interval batch, int thread) {
    writer.Write({batch.begin * row_bytes, batch.end * row_bytes}, [&](std::span<std::byte> out) {
      for (std::size_t i = 0; i < batch.size(); ++i) {
        CopyRange(std::as_bytes(source(batch.begin + i, thread)), &out[i * row_bytes]);
      }
    });
  });
}

}  // namespace

void WriteMadeRows(Hdf5File& file, const std::string& name, std::size_t rows, std::size_t columns,
                   int threads, const std::function<void(std::size_t, std::span<float>)>& make) {
  Matrix made(threads, columns);
  WriteAllRows(file, name, rows, columns, threads, [&](std::size_t row, int thread) {
    make(row, made.row(thread));
    return made.row(thread);
  });
}

void WriteRowsInOrder(Hdf5File& file, const std::string& name, ConstMatrixView matrix,
                      RowOrder order, int threads) {
  // Rows may be scattered, and each would otherwise wait for memory in turn.
  constexpr std::size_t kRowsAhead = 4;
  WriteAllRows(file, name, order.size(), matrix.columns(), threads, [&](std::size_t row, int) {
    const auto coming = matrix.row(order[std::min(row + kRowsAhead, order.size() - 1)]);
    for (std::size_t i = 0; i < coming.size(); i += kFloatsPerLine) __builtin_prefetch(&coming[i]);
    return matrix.row(order[row]);
  });
}

}  // namespace wordshard
