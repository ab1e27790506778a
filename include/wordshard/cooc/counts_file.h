// Co-occurrence counts in HDF5.
#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordshard/cooc/block_grid.h"
#include "wordshard/cooc/counts.h"
#include "wordshard/cooc/layering.h"
#include "wordshard/store/hdf5_file.h"
#include "wordshard/text/vocabulary.h"

namespace wordshard {

// Layer k of a file holds how often the column's word stands k + 1 places after the row's. That
// serves every narrower window, both weightings and both directions. A file made from GloVe's
// records has lost the distances: its window is 0, and its one layer is their sum in kCountUnits.
struct CountsShape {
  int window = 0;
  CountingOptions counting;  // The weighting is only what readers use by default.

  [[nodiscard]] std::size_t layers() const { return window > 0 ? window : 1; }
  // What to count for such a file.
  [[nodiscard]] Layering Stored() const;
};

class CountsWriter {
 public:
  // `sizes` has the bytes of each block, by row and then column: its layers, packed in turn.
  // `origin` says how the text was read.
  CountsWriter(const std::string& path, const Vocabulary& vocabulary, CountsShape shape,
               const Settings& origin, std::span<const std::uint64_t> sizes, std::uint64_t cells);
  // Takes those bytes in parts, from any threads.
  void Write(Interval bytes, const DatasetWriter::Fill& fill) const { cells_.Write(bytes, fill); }
  void Commit() { file_.Commit(); }

 private:
  Hdf5File file_;
  DatasetWriter cells_;
};

class CountsFile {
 public:
  explicit CountsFile(const std::string& path);

  [[nodiscard]] const Vocabulary& vocabulary() const { return vocabulary_; }
  [[nodiscard]] const CountsShape& shape() const { return shape_; }
  [[nodiscard]] const BlockGrid& grid() const { return grid_; }
  [[nodiscard]] Settings origin() const;

  // Throws unless the file can give these layers.
  void CheckServes(const Layering& layering) const;
  // Passes every layer of the blocks in these rows, from any of the threads.
  void Read(const Layering& layering, Interval row_blocks, int threads,
            const TakeCounts& take) const;

 private:
  using PackedBlocks = std::vector<std::string>;
  // Neighbouring blocks of one row.
  [[nodiscard]] PackedBlocks ReadPacked(std::size_t row, Interval columns) const;
  [[nodiscard]] PackedBlocks PackVersion1(std::size_t row, Interval columns) const;
  // `mirror` is the block across the diagonal, if the layers need it.
  void SumLayers(const Layering& layering, BlockName name, std::string_view block,
                 std::string_view mirror, CountSummer& summer, const TakeCounts& take) const;
  [[noreturn]] void FailDamaged(const std::string& part) const;

  Hdf5File file_;
  Vocabulary vocabulary_;
  CountsShape shape_;
  BlockGrid grid_;
  std::optional<DatasetReader> packed_;  // Format version 1 lacks it.
  std::vector<std::uint64_t> starts_;
  mutable std::mutex mutex_;  // For HDF5's calls.
};

}  // namespace wordshard
