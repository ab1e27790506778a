// Matrix products, each on the calling thread alone, so that its sums keep one order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "wordshard/base/matrix.h"
#include "wordshard/kernels/rows.h"

namespace wordshard {

enum class Form { kPlain, kTransposed };

// c = a b, or c += a b, with each of a and b in the given form.
void Multiply(ConstMatrixView a, Form a_form, ConstMatrixView b, Form b_form, MatrixView c,
              bool accumulate = false);

// Whether this CPU has the instructions that make MultiplyBytes exact, and faster than Multiply.
[[nodiscard]] bool MultipliesBytesFast();
// c = a b', padding included.
void MultiplyBytes(BasicMatrixView<const std::uint8_t> a, BasicMatrixView<const std::int8_t> b,
                   BasicMatrixView<std::int32_t> c);

// Its stride is that of a float matrix of the same shape.
using PackedView = BasicMatrixView<const Bfloat16>;

// Products of bfloat16 matrices, summed as floats. Use one for each thread.
class PackedMultiplier {
 public:
  // Whether this CPU has the instructions that make these faster than Multiply.
  [[nodiscard]] static bool Available();

  PackedMultiplier();
  ~PackedMultiplier();
  void operator()(PackedView a, Form a_form, PackedView b, Form b_form, MatrixView c,
                  bool accumulate = false);

 private:
  struct Kernels;
  std::unique_ptr<Kernels> kernels_;
};

}  // namespace wordshard
