#include "wordshard/store/matrix_output.h"

#include <algorithm>
#include <vector>

#include "wordshard/base/parallel.h"

namespace wordshard {

void WriteMadeRows(Hdf5File& file, const std::string& name, std::size_t rows, std::size_t columns,
                   int threads, const std::function<void(std::size_t, std::span<float>)>& make) {
  if (rows == 0) return file.CreateMatrix(name, rows, columns);
  constexpr std::size_t kBatchBytes = std::size_t{512} << 10;
  const DatasetWriter writer = file.CreateForThreads<float>(name, {rows, columns});
  const std::size_t batch_rows = DivideRoundingUp(kBatchBytes, columns * sizeof(float));
  std::vector<std::vector<float>> buffers(threads);
  Matrix made(threads, columns);
  ParallelBatches(threads, rows, batch_rows, [&](Interval batch, int thread) {
    std::vector<float>& buffer = buffers[thread];
    buffer.resize(batch.size() * columns);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      make(batch.begin + i, made.row(thread));
      std::ranges::copy(made.row(thread), &buffer[i * columns]);
    }
    writer.Write(batch.begin * columns * sizeof(float), std::as_bytes(std::span(buffer)));
  });
}

void WriteRowsInOrder(Hdf5File& file, const std::string& name, ConstMatrixView matrix,
                      RowOrder order, int threads) {
  WriteMadeRows(file, name, order.size(), matrix.columns(), threads,
                [&](std::size_t row, std::span<float> values) {
                  std::ranges::copy(matrix.row(order[row]), values.begin());
                });
}

}  // namespace wordshard
