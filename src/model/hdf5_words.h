// The words of an HDF5 model, and the rows that belong to them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "wordshard/model/model.h"

namespace wordshard {

class Hdf5Words {
 public:
  // Gives `model` all that the file holds but its matrices. `file` must outlive this.
  Hdf5Words(const Hdf5File& file, std::size_t max_words, int threads, Model& model);

  // From a dataset that has a row for each of the file's words.
  [[nodiscard]] Matrix Read(const std::string& name) const { return RowsAt(name, rows_); }
  [[nodiscard]] Matrix Read(const std::string& name, std::span<const WordId> words) const;
  // Those rows of any matrix that is as wide as /vectors.
  [[nodiscard]] Matrix ReadAnyRows(const std::string& name,
                                   std::span<const std::uint32_t> rows) const;
  void ReadMatrices(ModelParts parts, Model& model) const;

 private:
  [[nodiscard]] Matrix RowsAt(const std::string& name, std::span<const std::uint32_t> rows) const;
  // Rows and columns.
  [[nodiscard]] std::vector<std::uint64_t> ShapeOf(const std::string& name) const;
  [[noreturn]] void Refuse(const std::string& name, const std::string& cause) const;

  const Hdf5File& file_;
  int threads_;
  std::size_t listed_ = 0;
  std::size_t dim_ = 0;
  std::vector<std::uint32_t> rows_;  // In the file, by word.
};

}  // namespace wordshard
