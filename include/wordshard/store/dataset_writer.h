// Lets many threads fill a contiguous dataset, which HDF5's own calls would take one at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>

#include "wordshard/base/matrix.h"

namespace wordshard {

// Hdf5File makes these. Fill the dataset before the file is committed.
class DatasetWriter {
 public:
  // `path` is for messages. The dataset starts at byte `start` of the temporary file.
  DatasetWriter(std::string path, const std::string& temporary_path, std::uint64_t start);

  void Write(std::uint64_t first_byte, std::span<const std::byte> bytes) const;
  // Whole rows of a matrix. It copies them to drop their padding, so pass a few at a time.
  void WriteRows(std::uint64_t first_row, ConstMatrixView rows) const;

 private:
  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::uint64_t start_;
};

}  // namespace wordshard
