#include "wordshard/cooc/counts_file.h"

#include <algorithm>
#include <numeric>

#include "wordshard/base/error.h"

namespace wordshard {
namespace {

constexpr const char* kStarts = "cells/starts";
constexpr const char* kRows = "cells/row";
constexpr const char* kColumns = "cells/column";
constexpr const char* kValues = "cells/value";

Hdf5File OpenCounts(const std::string& path) {
  Hdf5File file = Hdf5File::Open(path);
  if (file.kind() == "counts") return file;
  throw InputError({.file = path,
                    .cause = "it is not a counts file",
                    .remedy = "Make one with 'wordshard count'."});
}

CountsShape ReadShape(const Hdf5File& file) {
  const std::int64_t window = file.WholeAttribute("window");
  const std::int64_t block_size = file.WholeAttribute("block_size");
  if (window < 0 || window > kWidestWindow || block_size < 1 || block_size > 65'536) {
    throw InputError({.file = file.path(), .cause = "its window or block size is out of range"});
  }
  const bool flat = ToString(file.ReadAttributes()["weighting"]) == "flat";
  return {static_cast<int>(window),
          {flat ? Weighting::kFlat : Weighting::kHarmonic, static_cast<int>(block_size)}};
}

}  // namespace

Layering CountsShape::Stored() const {
  Layering layering = Layering::Separate(window, Weighting::kFlat, false);
  for (Layering::Term& term : layering.by_distance) term.weight = 1;
  return layering;
}

CountsWriter::CountsWriter(const std::string& path, const Vocabulary& vocabulary, CountsShape shape,
                           const Settings& origin, std::span<const std::uint64_t> sizes)
    : file_(Hdf5File::Create(path, "counts")) {
  std::vector<std::uint64_t> starts(sizes.size() + 1);
  std::partial_sum(sizes.begin(), sizes.end(), starts.begin() + 1);
  file_.WriteAttributes(origin);
  file_.WriteAttributes(SettingsOf(shape.counting));
  file_.WriteAttributes(
      {{"window", std::int64_t{shape.window}},
       {"count_unit", static_cast<std::int64_t>(shape.window > 0 ? 1 : kCountUnit)},
       {"cells", static_cast<std::int64_t>(starts.back())}});
  vocabulary.Write(file_);
  file_.WriteArray(kStarts, starts);
  file_.CreateArray<std::uint16_t>(kRows, starts.back());
  file_.CreateArray<std::uint16_t>(kColumns, starts.back());
  file_.CreateArray<std::uint64_t>(kValues, starts.back());
}

void CountsWriter::Append(std::span<const Count> block) {
  std::vector<std::uint16_t> rows(block.size());
  std::vector<std::uint16_t> columns(block.size());
  std::vector<std::uint64_t> values(block.size());
  for (std::size_t i = 0; i < block.size(); ++i) {
    rows[i] = block[i].row;
    columns[i] = block[i].column;
    values[i] = block[i].value;
  }
  file_.WriteSlice<std::uint16_t>(kRows, written_, rows);
  file_.WriteSlice<std::uint16_t>(kColumns, written_, columns);
  file_.WriteSlice<std::uint64_t>(kValues, written_, values);
  written_ += block.size();
}

CountsFile::CountsFile(const std::string& path)
    : file_(OpenCounts(path)),
      vocabulary_(Vocabulary::Read(file_)),
      shape_(ReadShape(file_)),
      grid_(vocabulary_.size(), shape_.counting.block_size),
      starts_(file_.ReadArray<std::uint64_t>(kStarts)) {
  if (vocabulary_.size() == 0) FailDamaged("words");
  if (starts_.size() != BlockNumbers(grid_, shape_.layers()).size() + 1 ||
      !std::ranges::is_sorted(starts_)) {
    FailDamaged(kStarts);
  }
  for (const char* name : {kRows, kColumns, kValues}) {
    if (file_.Shape(name) != std::vector{starts_.back()}) FailDamaged(name);
  }
}

void CountsFile::FailDamaged(const std::string& part) const {
  throw InputError({.file = file_.path(),
                    .cause = fmt::format("/{} is damaged", part),
                    .remedy = "Copy the file again, or count again."});
}

Settings CountsFile::origin() const {
  Settings origin = file_.ReadAttributes();
  for (const char* own : {"kind", "format_version", "wordshard_version", "window", "weighting",
                          "block_size", "count_unit", "cells"}) {
    origin.erase(own);
  }
  return origin;
}

void CountsFile::CheckServes(const Layering& layering) const {
  if (shape_.window == 0 && (layering.layers() > 1 || !layering.symmetric)) {
    throw InputError({.file = file_.path(),
                      .cause = "it has one sum over all distances, and this method needs each",
                      .remedy = "Count the corpus with 'wordshard count'."});
  }
  if (shape_.window > 0 && static_cast<int>(layering.window()) > shape_.window) {
    throw InputError({.file = file_.path(),
                      .cause = fmt::format("it was counted with window {}, too narrow for {}",
                                           shape_.window, layering.window()),
                      .remedy = "Lower --window, or count again."});
  }
}

std::vector<Count> CountsFile::ReadStored(BlockName name) const {
  const std::size_t number = BlockNumbers(grid_, shape_.layers()).Of(name);
  const std::size_t size = starts_[number + 1] - starts_[number];
  std::vector<std::uint16_t> rows(size);
  std::vector<std::uint16_t> columns(size);
  std::vector<std::uint64_t> values(size);
  {
    const std::lock_guard lock(mutex_);
    file_.ReadSlice<std::uint16_t>(kRows, starts_[number], rows);
    file_.ReadSlice<std::uint16_t>(kColumns, starts_[number], columns);
    file_.ReadSlice<std::uint64_t>(kValues, starts_[number], values);
  }
  const std::size_t row_count = grid_.SizeOf(name.row);
  const std::size_t column_count = grid_.SizeOf(name.column);
  const std::uint64_t largest = ~std::uint64_t{0} / (shape_.window > 0 ? kCountUnit : 1);
  std::vector<Count> counts(size);
  for (std::size_t i = 0; i < size; ++i) {
    if (rows[i] >= row_count || columns[i] >= column_count || values[i] == 0 ||
        values[i] > largest) {
      FailDamaged("cells");
    }
    counts[i] = {rows[i], columns[i], values[i]};
  }
  return counts;
}

std::vector<Count> CountsFile::Read(const Layering& layering, BlockName name) const {
  std::vector<std::vector<Count>> parts;
  if (shape_.window == 0) parts.push_back(ReadStored(name));
  for (std::size_t d = 0; shape_.window > 0 && d < layering.window(); ++d) {
    const auto [layer, weight] = layering.by_distance[d];
    if (layer != name.layer) continue;
    for (Count& count : parts.emplace_back(ReadStored({name.row, name.column, d}))) {
      count.value *= weight;
    }
    if (!layering.symmetric) continue;
    for (Count& count : parts.emplace_back(ReadStored({name.column, name.row, d}))) {
      count = {count.column, count.row, count.value * weight};
    }
  }
  return SumCounts(std::vector<std::span<const Count>>(parts.begin(), parts.end()), grid_.widest());
}

}  // namespace wordshard
