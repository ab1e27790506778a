#include "wordshard/base/matrix.h"

#include <sys/mman.h>

#include <algorithm>
#include <cmath>

#include "wordshard/base/copy.h"
#include "wordshard/base/error.h"

namespace wordshard {

Matrix::Matrix(std::size_t rows, std::size_t columns) : view_(nullptr, rows, columns) {
  const std::size_t bytes = Bytes(rows, columns);
  if (bytes == 0) return;
  void* address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address == MAP_FAILED) {
    throw Error("there is no memory for a matrix of {} x {} numbers.", rows, columns);
  }
  memory_ = {address, Unmap{bytes}};
  madvise(address, bytes, MADV_HUGEPAGE);  // Only a hint: small pages are just slower.
  view_ = {static_cast<float*>(address), rows, columns};
}

Matrix Matrix::CopyOf(ConstMatrixView source) {
  Matrix copy(source.rows(), source.columns());
  CopyRange(source.padded(), copy.view().data());
  return copy;
}

void Matrix::Unmap::operator()(void* address) const { munmap(address, bytes); }

bool AllFinite(ConstMatrixView matrix) {
  const std::span<const float> values = matrix.padded();
  int faults = 0;
#pragma omp simd reduction(| : faults)
  for (std::size_t i = 0; i < values.size(); ++i) faults |= std::isfinite(values[i]) ? 0 : 1;
  return faults == 0;
}

}  // namespace wordshard
