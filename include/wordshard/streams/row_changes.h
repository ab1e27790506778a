// A message of changes to rows that both ends can name.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "wordshard/kernels/rows.h"

namespace wordshard {

// Every row's curvature, and then the changes of those whose curvature is not 0.
class RowChanges {
 public:
  static constexpr std::size_t kCurvatureSize = sizeof(float) / sizeof(Bfloat16);

  void Reset(std::size_t rows, std::size_t width) {
    width_ = width;
    places_.resize(rows);
    size_ = rows * (kCurvatureSize + width);
    if (values_.size() < size_) values_.resize(size_);
  }
  [[nodiscard]] std::size_t rows() const { return places_.size(); }

  [[nodiscard]] float curvature(std::size_t row) const {
    float curvature = 0;
    std::memcpy(&curvature, &values_[row * kCurvatureSize], sizeof(curvature));
    return curvature;
  }
  void SetCurvature(std::size_t row, float curvature) {
    std::memcpy(&values_[row * kCurvatureSize], &curvature, sizeof(curvature));
  }
  // Call once the curvatures are set or received.
  void PlaceChanges() {
    size_ = rows() * kCurvatureSize;
    for (std::size_t row = 0; row < rows(); ++row) {
      places_[row] = curvature(row) != 0 ? size_ : 0;
      if (places_[row] != 0) size_ += width_;
    }
  }
  // Null for a row that was not used.
  [[nodiscard]] Bfloat16* change(std::size_t row) {
    return places_[row] != 0 ? &values_[places_[row]] : nullptr;
  }
  // The message. Before PlaceChanges, room for the longest.
  [[nodiscard]] std::span<std::byte> bytes() {
    return std::as_writable_bytes(std::span(values_).first(size_));
  }

 private:
  std::size_t width_ = 0;
  std::size_t size_ = 0;
  std::vector<std::size_t> places_;
  std::vector<Bfloat16> values_;
};

}  // namespace wordshard
