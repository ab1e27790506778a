// Lets many threads fill a contiguous dataset, which HDF5's own calls would take one at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "wordshard/base/matrix.h"
#include "wordshard/base/parallel.h"

namespace wordshard {

// Hdf5File makes these. Write each byte once, before the dataset is read or the file is committed:
// a page waits in memory until all its parts have come.
class DatasetWriter {
 public:
  using Fill = std::function<void(std::span<std::byte>)>;

  // `path` is for messages. The dataset lies at `place` in the temporary file.
  DatasetWriter(std::string path, const std::string& temporary_path, Interval place);

  // `fill` sets those bytes of the dataset, in a buffer. Pass about a megabyte at a time.
  void Write(Interval bytes, const Fill& fill) const;
  // Whole rows of a matrix.
  void WriteRows(std::uint64_t first_row, ConstMatrixView rows) const;

 private:
  class Pages;
  std::shared_ptr<Pages> pages_;
};

}  // namespace wordshard
