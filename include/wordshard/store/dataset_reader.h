// Lets many threads read a dataset, which HDF5's own calls would give to one at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "wordshard/base/matrix.h"

namespace wordshard {

// Hdf5File makes these, and must outlive them.
class DatasetReader {
 public:
  using ReadBytes = std::function<void(std::uint64_t first_byte, std::span<std::byte>)>;
  explicit DatasetReader(ReadBytes read) : read_(std::move(read)) {}

  // Whole rows of a matrix, or any part of an array.
  void Read(std::uint64_t first_byte, std::span<std::byte> bytes) const {
    if (!bytes.empty()) read_(first_byte, bytes);
  }
  // In one read. The padding becomes zeros.
  void ReadRows(std::uint64_t first_row, MatrixView rows) const;

 private:
  ReadBytes read_;
};

}  // namespace wordshard
