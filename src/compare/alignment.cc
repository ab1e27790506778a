#include "wordshard/compare/alignment.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "compare/small_matrices.h"
#include "wordshard/base/copy.h"
#include "wordshard/base/error.h"
#include "wordshard/base/parallel.h"
#include "wordshard/base/progress.h"
#include "wordshard/kernels/products.h"
#include "wordshard/kernels/rows.h"

namespace wordshard {
namespace {

constexpr std::size_t kRowsAtOnce = 2048;

// aᵀ b. The parts are fixed and are summed in order, so the threads do not change the bits.
SquareMatrix CrossProduct(ConstMatrixView a, ConstMatrixView b, int threads) {
  const std::size_t dim = a.columns();
  const std::size_t parts = DivideRoundingUp(a.rows(), kRowsAtOnce);
  std::vector<Matrix> products(std::min<std::size_t>(threads, parts));
  for (Matrix& product : products) product = Matrix(dim, dim);
  SquareMatrix sum(dim);
  for (std::size_t done = 0; done < parts; done += products.size()) {
    products.resize(std::min(products.size(), parts - done));
    ParallelFor(threads, products.size(), [&](std::size_t i, int /*thread*/) {
      const std::size_t first = (done + i) * kRowsAtOnce;
      const std::size_t count = std::min(kRowsAtOnce, a.rows() - first);
      Multiply(a.Slice(first, count), Form::kTransposed, b.Slice(first, count), Form::kPlain,
               products[i].view());
    });
    for (const Matrix& product : products) {
      for (std::size_t row = 0; row < dim; ++row) {
        for (std::size_t column = 0; column < dim; ++column) {
          sum.at(row, column) += product.row(row)[column];
        }
      }
    }
  }
  return sum;
}

// The anchors' vectors in the source and in the target.
std::pair<Matrix, Matrix> AnchorVectors(const NamedModel& source, const NamedModel& target,
                                        std::span<const std::string> anchors) {
  if (anchors.empty()) {
    const SharedWords shared(std::array{source, target});
    return {shared.VectorsIn(0), shared.VectorsIn(1)};
  }
  CheckSameDimension(source, target);
  std::vector<WordId> source_rows;
  std::vector<WordId> target_rows;
  std::vector<std::string> missing;
  std::set<WordId> seen;
  for (const std::string& word : anchors) {
    const auto from = source.model->Find(word);
    const auto to = target.model->Find(word);
    if (!from || !to) {
      missing.push_back(word);
    } else if (seen.insert(*from).second) {
      source_rows.push_back(*from);
      target_rows.push_back(*to);
    }
  }
  if (seen.size() < source.model->dim()) {
    throw Error(
        "only {} of the {} anchors are in both models, and {} dimensions need at least as many. "
        "List more words, or leave the anchors out to use every shared word.",
        seen.size(), seen.size() + missing.size(), source.model->dim());
  }
  if (!missing.empty()) {
    constexpr std::size_t kNamed = 10;
    Say(fmt::format("Left out {} anchors that are not in both models: {}{}", missing.size(),
                    fmt::join(std::span(missing).first(std::min(kNamed, missing.size())), ", "),
                    missing.size() > kNamed ? ", ..." : "."));
  }
  return {RowsOf(source.model->vectors.view(), source_rows),
          RowsOf(target.model->vectors.view(), target_rows)};
}

Model Rotated(const Model& source, ConstMatrixView rotation, int threads) {
  Model model = source.Copy(ModelParts::kAll);
  for (Matrix* rows : {&model.vectors, &model.word_rows, &model.context_vectors}) {
    Rotate(rows->view(), rotation, threads);
  }
  if (model.subwords) Rotate(model.subwords->vectors.view(), rotation, threads);
  return model;
}

}  // namespace

Matrix BestRotation(ConstMatrixView source, ConstMatrixView target, int threads) {
  SquareMatrix nearest = NearestOrthogonal(CrossProduct(source, target, threads));
  Matrix rotation(nearest.size, nearest.size);
  for (std::size_t row = 0; row < nearest.size; ++row) {
    for (std::size_t column = 0; column < nearest.size; ++column) {
      rotation.row(row)[column] = static_cast<float>(nearest.at(row, column));
    }
  }
  return rotation;
}

void Rotate(MatrixView rows, ConstMatrixView rotation, int threads) {
  std::vector<Matrix> copies(threads);
  ParallelBatches(threads, rows.rows(), kRowsAtOnce, [&](Interval batch, int thread) {
    Matrix& copy = copies[thread];
    if (copy.rows() == 0) copy = Matrix(kRowsAtOnce, rows.columns());
    const MatrixView part = rows.Slice(batch.begin, batch.size());
    CopyRange(part.padded(), copy.view().data());
    Multiply(copy.view().Slice(0, part.rows()), Form::kPlain, rotation, Form::kPlain, part);
  });
}

Alignment Align(const NamedModel& source, const NamedModel& target,
                std::span<const std::string> anchors, int threads) {
  auto [from, to] = AnchorVectors(source, target, anchors);
  const Matrix rotation = BestRotation(from.view(), to.view(), threads);
  Rotate(from.view(), rotation.view(), threads);
  NormalizeRows(from.view());
  NormalizeRows(to.view());
  Alignment alignment{.anchors = from.rows()};
  for (std::size_t row = 0; row < from.rows(); ++row) {
    alignment.mean_cosine += DotRows(from.row(row).data(), to.row(row).data(), to.view().stride());
  }
  alignment.mean_cosine /= static_cast<double>(from.rows());
  from = {};
  to = {};
  alignment.model = Rotated(*source.model, rotation.view(), threads);
  alignment.model.settings["aligned_to"] = target.name;
  return alignment;
}

}  // namespace wordshard
