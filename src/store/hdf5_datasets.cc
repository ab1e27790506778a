// The strings, arrays and matrices of an Hdf5File.
#include <algorithm>
#include <mutex>
#include <type_traits>

#include "store/hdf5_calls.h"
#include "store/move_all.h"
#include "wordshard/base/copy.h"
#include "wordshard/base/parallel.h"
#include "wordshard/store/atomic_file.h"
#include "wordshard/store/hdf5_file.h"

namespace wordshard {
namespace {

using hdf5::Calls;
using hdf5::Object;

template <class Number>
hid_t TypeOf() {
  if (std::is_same_v<Number, float>) return H5T_NATIVE_FLOAT;
  if (std::is_same_v<Number, double>) return H5T_NATIVE_DOUBLE;
  if (std::is_same_v<Number, std::int64_t>) return H5T_NATIVE_INT64;
  if (std::is_same_v<Number, std::uint8_t>) return H5T_NATIVE_UINT8;
  if (std::is_same_v<Number, std::uint16_t>) return H5T_NATIVE_UINT16;
  return std::is_same_v<Number, std::uint32_t> ? H5T_NATIVE_UINT32 : H5T_NATIVE_UINT64;
}

Object Space(const Calls& check, const std::vector<hsize_t>& shape) {
  return Object(check(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr)));
}

Object CreateDataset(const Calls& check, hid_t file, const std::string& name, hid_t type,
                     const std::vector<hsize_t>& shape,
                     H5D_alloc_time_t placed = H5D_ALLOC_TIME_DEFAULT) {
  const Object properties(check(H5Pcreate(H5P_DATASET_CREATE)));
  check(H5Pset_alloc_time(properties, placed));
  check(H5Pset_obj_track_times(properties, false));  // Equal runs then give equal files.
  return Object(check(H5Dcreate2(file, name.c_str(), type, Space(check, shape),
                                 hdf5::MakingGroups(check), properties, H5P_DEFAULT)));
}

Object OpenDataset(const Calls& check, hid_t file, const std::string& name) {
  if (H5Lexists(file, name.c_str(), H5P_DEFAULT) <= 0) throw check.Failure("the file lacks it");
  return Object(check(H5Dopen2(file, name.c_str(), H5P_DEFAULT)));
}

// HDF5's own, as the path may name a newer file by now.
int DescriptorOf(const Calls& check, hid_t file) {
  void* descriptor = nullptr;
  check(H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor));
  return *static_cast<int*>(descriptor);
}

// Reads or writes, by the constness of `values`, `count` values from `start` in steps of `step`.
template <class Number>
void Transfer(const Calls& check, hid_t dataset, const std::vector<hsize_t>& start,
              const std::vector<hsize_t>& step, const std::vector<hsize_t>& count, Number* values) {
  const Object stored(check(H5Dget_space(dataset)));
  if (H5Sget_simple_extent_ndims(stored) != std::ssize(start)) {
    throw check.Failure("it has the wrong number of dimensions");
  }
  check(H5Sselect_hyperslab(stored, H5S_SELECT_SET, start.data(), step.data(), count.data(),
                            nullptr));
  if (H5Sselect_valid(stored) <= 0) throw check.Failure("it is smaller than it should be");
  const hid_t type = TypeOf<std::remove_const_t<Number>>();
  if constexpr (std::is_const_v<Number>) {
    check(H5Dwrite(dataset, type, Space(check, count), stored, H5P_DEFAULT, values));
  } else {
    check(H5Dread(dataset, type, Space(check, count), stored, H5P_DEFAULT, values));
  }
}

// Padded rows pass through a packed buffer, or HDF5 would make a system call for each row.
template <class Float>
void TransferRows(const Calls& check, hid_t dataset, Placement at, BasicMatrixView<Float> matrix) {
  const std::size_t columns = matrix.columns();
  if (columns == 0) return;
  const std::size_t batch = DivideRoundingUp(std::size_t{1} << 18, columns);
  std::vector<float> packed(std::min(batch, matrix.rows()) * columns);
  for (std::size_t first = 0; first < matrix.rows(); first += batch) {
    const std::size_t rows = std::min(batch, matrix.rows() - first);
    if constexpr (std::is_const_v<Float>) {
      for (std::size_t i = 0; i < rows; ++i) {
        CopyRange(matrix.row(first + i), &packed[i * columns]);
      }
    }
    Transfer<Float>(check, dataset, {at.first_row + first * at.row_step, at.first_column},
                    {at.row_step, 1}, {rows, columns}, packed.data());
    if constexpr (!std::is_const_v<Float>) {
      for (std::size_t i = 0; i < rows; ++i) {
        std::copy_n(&packed[i * columns], columns, matrix.row(first + i).data());
      }
    }
  }
}

}  // namespace

std::vector<std::uint64_t> Hdf5File::Shape(const std::string& name) const {
  const Calls check("read", path_, name);
  const Object dataset = OpenDataset(check, file_, name);
  const Object space(check(H5Dget_space(dataset)));
  std::vector<hsize_t> shape(check(H5Sget_simple_extent_ndims(space)));
  check(H5Sget_simple_extent_dims(space, shape.data(), nullptr));

  constexpr double kBestCompression = 1100;  // Deflate's limit, for a file that was repacked.
  double values = 1;
  for (const hsize_t extent : shape) values *= static_cast<double>(extent);
  hsize_t file_bytes = 0;
  check(H5Fget_filesize(file_, &file_bytes));
  const hsize_t stored_bytes = std::min(file_bytes, H5Dget_storage_size(dataset));
  if (values > kBestCompression * static_cast<double>(stored_bytes)) {
    throw check.Failure("it claims more values than the file holds");
  }
  return {shape.begin(), shape.end()};
}

std::vector<std::uint64_t> Hdf5File::ShapeOfRank(const std::string& name, std::size_t rank) const {
  std::vector<std::uint64_t> shape = Shape(name);
  if (shape.size() != rank) {
    throw Calls("read", path_, name)
        .Failure(fmt::format("it has {} dimensions, not {}", shape.size(), rank));
  }
  return shape;
}

void Hdf5File::WriteStrings(const std::string& name, std::span<const std::string> strings) {
  const Calls check("write", path_, name);
  const Object type = hdf5::Utf8StringType(check);
  std::vector<const char*> texts(strings.size());
  std::ranges::transform(strings, texts.begin(), &std::string::c_str);
  Object dataset = CreateDataset(check, file_, name, type, {strings.size()});
  if (!texts.empty()) check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, texts.data()));
  dataset.Close(check);
}

std::vector<std::string> Hdf5File::ReadStrings(const std::string& name) const {
  const Calls check("read", path_, name);
  const std::size_t count = ShapeOfRank(name, 1)[0];
  const Object dataset = OpenDataset(check, file_, name);
  const Object type(check(H5Dget_type(dataset)));
  if (H5Tget_class(type) != H5T_STRING) throw check.Failure("it is not strings");
  return hdf5::ReadStrings(type, count, [&](void* out) {
    check(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, out));
  });
}

template <class Number>
void Hdf5File::CreateArray(const std::string& name, std::uint64_t size) {
  const Calls check("write", path_, name);
  CreateDataset(check, file_, name, TypeOf<Number>(), {size}).Close(check);
}

template <class Number>
void Hdf5File::WriteSlice(const std::string& name, std::uint64_t first,
                          std::span<const Number> values) {
  if (values.empty()) return;
  const Calls check("write", path_, name);
  Object dataset = OpenDataset(check, file_, name);
  Transfer(check, dataset, {first}, {1}, {values.size()}, values.data());
  dataset.Close(check);
}

template <class Number>
void Hdf5File::ReadSlice(const std::string& name, std::uint64_t first,
                         std::span<Number> values) const {
  if (values.empty()) return;
  const Calls check("read", path_, name);
  Transfer(check, OpenDataset(check, file_, name), {first}, {1}, {values.size()}, values.data());
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define WORDSHARD_INSTANTIATE(Number)                                                             \
  template void Hdf5File::CreateArray<Number>(const std::string&, std::uint64_t);                 \
  template void Hdf5File::WriteSlice(const std::string&, std::uint64_t, std::span<const Number>); \
  template void Hdf5File::ReadSlice(const std::string&, std::uint64_t, std::span<Number>) const;
// NOLINTEND(bugprone-macro-parentheses)
WORDSHARD_INSTANTIATE(std::int64_t)
WORDSHARD_INSTANTIATE(std::uint8_t)
WORDSHARD_INSTANTIATE(std::uint16_t)
WORDSHARD_INSTANTIATE(std::uint32_t)
WORDSHARD_INSTANTIATE(std::uint64_t)
WORDSHARD_INSTANTIATE(double)
#undef WORDSHARD_INSTANTIATE

template <class Number>
DatasetWriter Hdf5File::CreateForThreads(const std::string& name,
                                         const std::vector<std::uint64_t>& shape) {
  const Calls check("write", path_, name);
  // With no fill value of ours, HDF5 writes nothing to the space that it sets aside.
  Object dataset = CreateDataset(check, file_, name, TypeOf<Number>(), {shape.begin(), shape.end()},
                                 H5D_ALLOC_TIME_EARLY);
  const haddr_t start = H5Dget_offset(dataset);
  if (start == HADDR_UNDEF) throw check.Failure("it has no place in the file");
  const Interval place = {start, start + H5Dget_storage_size(dataset)};
  dataset.Close(check);
  return {path_, destination_->temporary_path(), place};
}

template DatasetWriter Hdf5File::CreateForThreads<float>(const std::string&,
                                                         const std::vector<std::uint64_t>&);
template DatasetWriter Hdf5File::CreateForThreads<std::uint8_t>(const std::string&,
                                                                const std::vector<std::uint64_t>&);

template <class Number>
DatasetReader Hdf5File::OpenForThreads(const std::string& name,
                                       const std::vector<std::uint64_t>& shape) const {
  const Calls check("read", path_, name);
  if (Shape(name) != shape) throw check.Failure("it has the wrong shape");
  const Object dataset = OpenDataset(check, file_, name);
  const haddr_t start = H5Dget_offset(dataset);
  const int descriptor = DescriptorOf(check, file_);
  const bool is_here = DescriptorOf(check, Object(check(H5Iget_file_id(dataset)))) == descriptor;
  if (is_here && start != HADDR_UNDEF &&
      H5Tequal(Object(check(H5Dget_type(dataset))), TypeOf<Number>()) > 0) {
    return DatasetReader([descriptor, start,
                          failure = check.Failure(
                              "the file is cut short, or the disk failed. Copy or make it again")](
                             std::uint64_t first_byte, std::span<std::byte> bytes) {
      if (!MoveAll(pread, descriptor, bytes, start + first_byte)) throw Error(failure);
    });
  }
  // Only HDF5 can read what h5repack or h5py has compressed, converted or put in another file.
  return DatasetReader([file = file_, path = path_, name, shape](std::uint64_t first_byte,
                                                                 std::span<std::byte> bytes) {
    static std::mutex one_at_a_time;
    const std::lock_guard lock(one_at_a_time);
    const std::size_t row_bytes = sizeof(Number) * (shape.size() > 1 ? shape[1] : 1);
    std::vector<hsize_t> first(shape.size());
    std::vector<hsize_t> count(shape.begin(), shape.end());
    first[0] = first_byte / row_bytes;
    count[0] = bytes.size() / row_bytes;
    const Calls checked("read", path, name);
    Transfer(checked, OpenDataset(checked, file, name), first,
             std::vector<hsize_t>(shape.size(), 1), count, reinterpret_cast<Number*>(bytes.data()));
  });
}

template DatasetReader Hdf5File::OpenForThreads<float>(const std::string&,
                                                       const std::vector<std::uint64_t>&) const;
template DatasetReader Hdf5File::OpenForThreads<std::uint8_t>(
    const std::string&, const std::vector<std::uint64_t>&) const;

void Hdf5File::CreateMatrix(const std::string& name, std::uint64_t rows, std::uint64_t columns) {
  const Calls check("write", path_, name);
  CreateDataset(check, file_, name, H5T_NATIVE_FLOAT, {rows, columns}).Close(check);
}

void Hdf5File::WriteRows(const std::string& name, Placement placement, ConstMatrixView rows) {
  const Calls check("write", path_, name);
  Object dataset = OpenDataset(check, file_, name);
  TransferRows(check, dataset, placement, rows);
  dataset.Close(check);
}

void Hdf5File::ReadRows(const std::string& name, Placement placement, MatrixView rows) const {
  const Calls check("read", path_, name);
  TransferRows(check, OpenDataset(check, file_, name), placement, rows);
}

void Hdf5File::WriteMatrix(const std::string& name, ConstMatrixView matrix) {
  CreateMatrix(name, matrix.rows(), matrix.columns());
  WriteRows(name, {}, matrix);
}

Matrix Hdf5File::ReadMatrix(const std::string& name) const {
  const std::vector<std::uint64_t> shape = ShapeOfRank(name, 2);
  Matrix matrix(shape[0], shape[1]);
  ReadRows(name, {}, matrix.view());
  return matrix;
}

}  // namespace wordshard
