// HDF5 files that plain h5py can read. Not safe to use from two threads at once.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "wordshard/base/matrix.h"
#include "wordshard/base/settings.h"
#include "wordshard/store/dataset_reader.h"
#include "wordshard/store/dataset_writer.h"

namespace wordshard {

class AtomicFile;

// Where a matrix lies within a larger stored one.
struct Placement {
  std::uint64_t first_row = 0;
  std::uint64_t row_step = 1;
  std::uint64_t first_column = 0;
};

using RowOrder = std::span<const std::uint32_t>;

// Names are paths such as "subwords/vectors"; groups are made as needed. Numbers are std::int64_t,
// std::uint16_t, std::uint32_t, std::uint64_t or double, and are converted on reading.
// Every failure throws an Error that names the file.
class Hdf5File {
 public:
  // Records `kind` ("model", "counts", "checkpoint") and the format and program versions.
  // Nothing appears at `path` until Commit. What was written can be read back before that.
  [[nodiscard]] static Hdf5File Create(const std::string& path, const std::string& kind);
  // Refuses a file of a newer format.
  [[nodiscard]] static Hdf5File Open(const std::string& path);
  [[nodiscard]] static bool IsHdf5(const std::string& path);

  Hdf5File(Hdf5File&&) noexcept;
  ~Hdf5File();

  // Copies each of the source's top-level datasets and groups that this file lacks.
  void CopyRestOf(const Hdf5File& source);
  void Commit();

  [[nodiscard]] const std::string& path() const { return path_; }
  // Empty for a file that another program wrote.
  [[nodiscard]] std::string kind() const;
  [[nodiscard]] bool Has(const std::string& name) const;
  // The names within a group, sorted.
  [[nodiscard]] std::vector<std::string> List(const std::string& group) const;
  // Refuses a dataset that claims more values than the file holds.
  [[nodiscard]] std::vector<std::uint64_t> Shape(const std::string& name) const;

  // `object` is a dataset or a group, which is made if it is missing.
  void WriteAttributes(const Settings& attributes, const std::string& object = "/");
  // Those that are single numbers or strings.
  [[nodiscard]] Settings ReadAttributes(const std::string& object = "/") const;
  [[nodiscard]] std::int64_t WholeAttribute(const std::string& name,
                                            const std::string& object = "/") const;

  void WriteStrings(const std::string& name, std::span<const std::string> strings);
  [[nodiscard]] std::vector<std::string> ReadStrings(const std::string& name) const;

  // One-dimensional datasets, whole or in slices.
  template <class Number>
  void CreateArray(const std::string& name, std::uint64_t size);
  template <class Number>
  void WriteSlice(const std::string& name, std::uint64_t first, std::span<const Number> values);
  template <class Number>
  void ReadSlice(const std::string& name, std::uint64_t first, std::span<Number> values) const;
  template <class Number>
  void WriteArray(const std::string& name, const std::vector<Number>& values) {
    CreateArray<Number>(name, values.size());
    WriteSlice<Number>(name, 0, values);
  }
  template <class Number>
  [[nodiscard]] std::vector<Number> ReadArray(const std::string& name) const {
    std::vector<Number> values(ShapeOfRank(name, 1)[0]);
    ReadSlice<Number>(name, 0, values);
    return values;
  }

  // Matrices of float32, whole or in parts. Padding is not stored.
  void CreateMatrix(const std::string& name, std::uint64_t rows, std::uint64_t columns);
  void WriteRows(const std::string& name, Placement placement, ConstMatrixView rows);
  void ReadRows(const std::string& name, Placement placement, MatrixView rows) const;
  void WriteMatrix(const std::string& name, ConstMatrixView matrix);
  [[nodiscard]] Matrix ReadMatrix(const std::string& name) const;

  // A dataset of float or std::uint8_t, not empty, for any threads to fill. Only the writer is safe
  // to use from them.
  template <class Number>
  [[nodiscard]] DatasetWriter CreateForThreads(const std::string& name,
                                               const std::vector<std::uint64_t>& shape);
  // The same for reading a file that was opened. It refuses a dataset of another shape.
  template <class Number>
  [[nodiscard]] DatasetReader OpenForThreads(const std::string& name,
                                             const std::vector<std::uint64_t>& shape) const;

 private:
  Hdf5File(std::string path, std::unique_ptr<AtomicFile> destination, std::int64_t file);
  [[nodiscard]] std::vector<std::uint64_t> ShapeOfRank(const std::string& name,
                                                       std::size_t rank) const;

  std::string path_;
  std::unique_ptr<AtomicFile> destination_;  // Null when reading.
  std::int64_t file_;
};

}  // namespace wordshard
