// Row-major float matrices whose rows start on cache lines.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace wordshard {

inline constexpr std::size_t kFloatsPerLine = 16;

// Rows are padded with zeros to whole cache lines, so kernels need no tail loop.
[[nodiscard]] constexpr std::size_t PaddedWidth(std::size_t columns) {
  return (columns + kFloatsPerLine - 1) / kFloatsPerLine * kFloatsPerLine;
}

template <class Float>
class BasicMatrixView {
 public:
  BasicMatrixView() = default;
  BasicMatrixView(Float* data, std::size_t rows, std::size_t columns)
      : data_(data), rows_(rows), columns_(columns) {}
  operator BasicMatrixView<const Float>() const { return {data_, rows_, columns_}; }

  [[nodiscard]] Float* data() const { return data_; }
  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] std::size_t stride() const { return PaddedWidth(columns_); }
  [[nodiscard]] std::span<Float> row(std::size_t i) const {
    return {data_ + i * stride(), columns_};
  }
  // Every value, padding included.
  [[nodiscard]] std::span<Float> padded() const { return {data_, rows_ * stride()}; }
  [[nodiscard]] BasicMatrixView Slice(std::size_t first_row, std::size_t count) const {
    return {data_ + first_row * stride(), count, columns_};
  }

 private:
  Float* data_ = nullptr;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
};

using MatrixView = BasicMatrixView<float>;
using ConstMatrixView = BasicMatrixView<const float>;

// Starts as zeros. Large ones sit on huge pages, since training visits rows at random.
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns);
  [[nodiscard]] static Matrix CopyOf(ConstMatrixView source);
  [[nodiscard]] static std::size_t Bytes(std::size_t rows, std::size_t columns) {
    return rows * PaddedWidth(columns) * sizeof(float);
  }

  [[nodiscard]] MatrixView view() { return view_; }
  [[nodiscard]] ConstMatrixView view() const { return view_; }
  [[nodiscard]] std::size_t rows() const { return view_.rows(); }
  [[nodiscard]] std::size_t columns() const { return view_.columns(); }
  [[nodiscard]] std::span<float> row(std::size_t i) { return view_.row(i); }
  [[nodiscard]] std::span<const float> row(std::size_t i) const { return view_.row(i); }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(void* address) const;
  };
  std::unique_ptr<void, Unmap> memory_;
  MatrixView view_;
};

[[nodiscard]] bool AllFinite(ConstMatrixView matrix);

}  // namespace wordshard
