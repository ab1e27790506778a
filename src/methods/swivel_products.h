// The products of a tile of Swivel, in float32 or with bfloat16 inputs.
#pragma once

#include <optional>
#include <vector>

#include "wordshard/kernels/products.h"
#include "wordshard/kernels/swivel_steps.h"
#include "wordshard/methods/swivel.h"

namespace wordshard {

// A matrix, and its bfloat16 copy if products take those.
struct Factor {
  ConstMatrixView plain;
  PackedView packed;
};

// One thread's. It takes no memory until it is used.
class TileProducts {
 public:
  explicit TileProducts(SwivelOptions::Precision precision)
      : packs_(precision == SwivelOptions::Precision::kAuto && PackedMultiplier::Available()) {}

  // The result refers to `matrix` and `storage`.
  [[nodiscard]] Factor Prepare(ConstMatrixView matrix, std::vector<Bfloat16>& storage) const {
    if (!packs_) return {matrix, {}};
    storage.resize(matrix.padded().size());
    PackRow(matrix.data(), storage.data(), storage.size());
    return {matrix, {storage.data(), matrix.rows(), matrix.columns()}};
  }

  // Each row's product with each column.
  [[nodiscard]] MatrixView Of(Factor rows, Factor columns) {
    const MatrixView shape(nullptr, rows.plain.rows(), columns.plain.rows());
    const std::size_t size = shape.rows() * shape.stride();
    if (products_.columns() < size) products_ = Matrix(1, size);
    const MatrixView products(products_.view().data(), shape.rows(), shape.columns());
    Multiply(rows, Form::kPlain, columns, Form::kTransposed, products, false);
    return products;
  }

  // Returns the loss's derivatives by the tile's products, and adds the loss to `loss`.
  [[nodiscard]] Factor Errors(const SwivelTile& tile, double& loss) {
    if (packs_) errors_.resize(products_.columns());
    loss += SwivelErrors(tile, packs_ ? errors_.data() : nullptr);
    return {tile.products, {errors_.data(), tile.products.rows(), tile.products.columns()}};
  }

  void Multiply(Factor a, Form a_form, Factor b, Form b_form, MatrixView c, bool accumulate) {
    if (!packs_) return wordshard::Multiply(a.plain, a_form, b.plain, b_form, c, accumulate);
    if (!multiply_packed_) multiply_packed_.emplace();
    (*multiply_packed_)(a.packed, a_form, b.packed, b_form, c, accumulate);
  }

 private:
  bool packs_;
  std::optional<PackedMultiplier> multiply_packed_;
  Matrix products_;
  std::vector<Bfloat16> errors_;
};

}  // namespace wordshard
