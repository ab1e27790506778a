// Co-occurrence counts in HDF5.
#pragma once

#include <mutex>
#include <span>
#include <string>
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
  // `sizes` has each block's number of cells, in BlockNumbers' order. `origin` says how the text
  // was read.
  CountsWriter(const std::string& path, const Vocabulary& vocabulary, CountsShape shape,
               const Settings& origin, std::span<const std::uint64_t> sizes);
  // Takes the blocks in that order.
  void Append(std::span<const Count> block);
  void Commit() { file_.Commit(); }

 private:
  Hdf5File file_;
  std::uint64_t written_ = 0;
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
  // Sorted by row and column. Safe from several threads.
  [[nodiscard]] std::vector<Count> Read(const Layering& layering, BlockName name) const;

 private:
  [[nodiscard]] std::vector<Count> ReadStored(BlockName name) const;
  [[noreturn]] void FailDamaged(const std::string& part) const;

  Hdf5File file_;
  Vocabulary vocabulary_;
  CountsShape shape_;
  BlockGrid grid_;
  std::vector<std::uint64_t> starts_;
  mutable std::mutex mutex_;
};

}  // namespace wordshard
