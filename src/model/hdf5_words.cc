#include "model/hdf5_words.h"

#include <algorithm>
#include <numeric>

#include "model/word_sieve.h"
#include "wordshard/base/error.h"
#include "wordshard/base/parallel.h"

namespace wordshard {

Hdf5Words::Hdf5Words(const Hdf5File& file, std::size_t max_words, int threads, Model& model)
    : file_(file), threads_(threads) {
  if (const std::string kind = file.kind(); !kind.empty() && kind != "model") {
    throw InputError({.file = file.path(),
                      .cause = fmt::format("it is a {} file, not a model", kind),
                      .remedy = "Give the file that 'train --output' wrote."});
  }
  model.settings = file.ReadAttributes();
  WordSieve words(max_words);
  const auto [listed, counts] = Vocabulary::ReadRows(file);
  listed_ = listed.size();
  words.AddAll(listed, counts);
  for (std::uint32_t row = 0; row < words.rows(); ++row) {
    if (words.kept(row)) rows_.push_back(row);
  }
  words.Finish(model, file.path());
  dim_ = ShapeOf("vectors")[1];
  model.vectors = RowsAt("vectors", {});
}

void Hdf5Words::Refuse(const std::string& name, const std::string& cause) const {
  throw InputError({.file = file_.path(), .cause = fmt::format("/{} {}", name, cause)});
}

std::vector<std::uint64_t> Hdf5Words::ShapeOf(const std::string& name) const {
  std::vector<std::uint64_t> shape = file_.Shape(name);
  if (shape.size() != 2) Refuse(name, fmt::format("has {} dimensions, not 2", shape.size()));
  if (shape[1] == 0) Refuse(name, "is empty");
  if (dim_ > 0 && shape[1] != dim_) Refuse(name, "is not as wide as /vectors");
  return shape;
}

Matrix Hdf5Words::Read(const std::string& name, std::span<const WordId> words) const {
  std::vector<std::uint32_t> rows(words.size());
  std::ranges::transform(words, rows.begin(), [&](WordId word) { return rows_[word]; });
  return RowsAt(name, rows);
}

Matrix Hdf5Words::RowsAt(const std::string& name, std::span<const std::uint32_t> rows) const {
  if (const std::uint64_t stored = ShapeOf(name)[0]; stored != listed_) {
    Refuse(name, fmt::format("has {} rows for {} words", stored, listed_));
  }
  return ReadAnyRows(name, rows);
}

Matrix Hdf5Words::ReadAnyRows(const std::string& name, std::span<const std::uint32_t> rows) const {
  constexpr std::size_t kValuesInCache = std::size_t{1} << 17;
  constexpr std::size_t kValuesForAThread = std::size_t{1} << 21;  // Several huge pages.
  Matrix matrix(rows.size(), dim_);
  const DatasetReader reader = file_.OpenForThreads<float>(name, ShapeOf(name));
  ParallelBatches(
      threads_, rows.size(), 1 + kValuesForAThread / dim_, [&](Interval share, int /*thread*/) {
        for (std::size_t first = share.begin, end = first + 1; first < share.end; first = end++) {
          const std::size_t limit = std::min(share.end, first + kValuesInCache / dim_);
          while (end < limit && rows[end] == rows[end - 1] + 1) ++end;
          const MatrixView run = matrix.view().Slice(first, end - first);
          reader.ReadRows(rows[first], run);
          if (!AllFinite(run)) Refuse(name, "holds a value that is not a finite number");
        }
      });
  return matrix;
}

void Hdf5Words::ReadMatrices(ModelParts parts, Model& model) const {
  model.vectors = Read("vectors");
  if (parts >= ModelParts::kSubwords && file_.Has("subwords")) {
    BucketIndex index = BucketIndex::Read(file_);
    std::vector<std::uint32_t> all(index.buckets.size());
    std::iota(all.begin(), all.end(), 0);
    model.subwords = {std::move(index), ReadAnyRows(Subwords::kVectorsName, all)};
  }
  if (parts < ModelParts::kAll) return;
  if (model.subwords || file_.Has("word_rows")) model.word_rows = Read("word_rows");
  if (file_.Has("context_vectors")) model.context_vectors = Read("context_vectors");
}

}  // namespace wordshard
