#include "wordshard/store/dataset_writer.h"

#include <fcntl.h>

#include <algorithm>

#include "store/move_all.h"
#include "wordshard/base/error.h"

namespace wordshard {

DatasetWriter::DatasetWriter(std::string path, const std::string& temporary_path,
                             std::uint64_t start)
    : path_(std::move(path)),
      file_(std::fopen(temporary_path.c_str(), "r+e"), std::fclose),
      start_(start) {
  if (!file_) throw SystemError("write", path_);
}

void DatasetWriter::Write(std::uint64_t first_byte, std::span<const std::byte> bytes) const {
  const int file = fileno(file_.get());
  if (!MoveAll(pwrite, file, bytes, start_ + first_byte)) throw SystemError("write", path_);
  // Only a hint. The disk then works beside the threads, and not after them.
  sync_file_range(file, static_cast<off_t>(start_ + first_byte), std::ssize(bytes),
                  SYNC_FILE_RANGE_WRITE);
}

void DatasetWriter::WriteRows(std::uint64_t first_row, ConstMatrixView rows) const {
  const std::size_t size = rows.rows() * rows.columns();
  const auto packed = std::make_unique_for_overwrite<float[]>(size);
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    std::ranges::copy(rows.row(i), packed.get() + i * rows.columns());
  }
  Write(first_row * rows.columns() * sizeof(float), std::as_bytes(std::span(packed.get(), size)));
}

}  // namespace wordshard
