#include "wordshard/cooc/counts_file.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wordshard/base/error.h"
#include "wordshard/cooc/packed_counts.h"

namespace wordshard {
namespace {

constexpr const char* kStarts = "cells/starts";
constexpr const char* kPacked = "cells/packed";
// Format version 1 has these instead, and a start for each layer of a block.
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
                           const Settings& origin, std::span<const std::uint64_t> sizes,
                           std::uint64_t cells)
    : file_(Hdf5File::Create(path, "counts")),
      cells_(file_.CreateForThreads<std::uint8_t>(kPacked,
                                                  {std::reduce(sizes.begin(), sizes.end())})) {
  std::vector<std::uint64_t> starts(sizes.size() + 1);
  std::partial_sum(sizes.begin(), sizes.end(), starts.begin() + 1);
  file_.WriteAttributes(origin);
  file_.WriteAttributes(SettingsOf(shape.counting));
  file_.WriteAttributes(
      {{"window", std::int64_t{shape.window}},
       {"count_unit", static_cast<std::int64_t>(shape.window > 0 ? 1 : kCountUnit)},
       {"cells", static_cast<std::int64_t>(cells)}});
  vocabulary.Write(file_);
  file_.WriteArray(kStarts, starts);
}

CountsFile::CountsFile(const std::string& path)
    : file_(OpenCounts(path)),
      vocabulary_(Vocabulary::Read(file_)),
      shape_(ReadShape(file_)),
      grid_(vocabulary_.size(), shape_.counting.block_size),
      starts_(file_.ReadArray<std::uint64_t>(kStarts)) {
  const bool packed = file_.WholeAttribute("format_version") > 1;
  if (vocabulary_.size() == 0) FailDamaged("words");
  if (starts_.size() != BlockNumbers(grid_, packed ? 1 : shape_.layers()).size() + 1 ||
      !std::ranges::is_sorted(starts_)) {
    FailDamaged(kStarts);
  }
  for (const char* name : packed ? std::vector{kPacked} : std::vector{kRows, kColumns, kValues}) {
    if (file_.Shape(name) != std::vector{starts_.back()}) FailDamaged(name);
  }
  if (packed) packed_ = file_.OpenForThreads<std::uint8_t>(kPacked, {starts_.back()});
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

CountsFile::PackedBlocks CountsFile::ReadPacked(std::size_t row, Interval columns) const {
  if (!packed_) return PackVersion1(row, columns);
  const auto starts =
      std::span(starts_).subspan(row * grid_.blocks() + columns.begin, columns.size() + 1);
  std::string bytes(starts.back() - starts[0], '\0');
  packed_->Read(starts[0], std::as_writable_bytes(std::span(bytes)));
  PackedBlocks blocks;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    blocks.emplace_back(bytes, starts[i] - starts[0], starts[i + 1] - starts[i]);
  }
  return blocks;
}

CountsFile::PackedBlocks CountsFile::PackVersion1(std::size_t row, Interval columns) const {
  PackedBlocks blocks(columns.size());
  CountSummer summer(grid_.widest());
  for (std::size_t layer = 0; layer < shape_.layers(); ++layer) {
    const std::size_t number = BlockNumbers(grid_, shape_.layers()).Of({row, columns.begin, layer});
    const auto starts = std::span(starts_).subspan(number, columns.size() + 1);
    std::vector<std::uint16_t> row_places(starts.back() - starts[0]);
    std::vector<std::uint16_t> column_places(row_places.size());
    std::vector<std::uint64_t> values(row_places.size());
    {
      const std::lock_guard lock(mutex_);
      file_.ReadSlice<std::uint16_t>(kRows, starts[0], row_places);
      file_.ReadSlice<std::uint16_t>(kColumns, starts[0], column_places);
      file_.ReadSlice<std::uint64_t>(kValues, starts[0], values);
    }
    const std::size_t row_count = grid_.SizeOf(row);
    for (std::size_t block = 0, i = 0; block < blocks.size(); ++block) {
      const std::size_t column_count = grid_.SizeOf(columns.begin + block);
      for (Count& count : summer.Extend(starts[block + 1] - starts[block])) {
        count = {row_places[i], column_places[i], values[i]};
        if (count.row >= row_count || count.column >= column_count || values[i++] == 0) {
          FailDamaged("cells");
        }
      }
      PackCounts(summer.Sum(), grid_, blocks[block]);
    }
  }
  return blocks;
}

void CountsFile::SumLayers(const Layering& layering, BlockName name, std::string_view block,
                           std::string_view mirror, CountSummer& summer,
                           const TakeCounts& take) const {
  const auto add = [&](std::string_view& packed, bool mirrored, std::uint64_t weight) {
    const auto counts =
        UnpackCounts(packed, grid_, mirrored ? BlockName{name.column, name.row} : name, summer);
    if (!counts) FailDamaged("cells");
    const std::uint64_t largest = ~std::uint64_t{0} / weight;
    for (Count& count : *counts) {
      if (count.value > largest) FailDamaged("cells");
      count = {mirrored ? count.column : count.row, mirrored ? count.row : count.column,
               count.value * weight};
    }
  };
  if (shape_.window == 0) {
    add(block, false, 1);
    return take(name, summer.Sum());
  }
  for (std::size_t d = 0; name.layer < layering.layers(); ++name.layer) {
    for (; d < layering.window() && layering.by_distance[d].layer == name.layer; ++d) {
      add(block, false, layering.by_distance[d].weight);
      if (layering.symmetric) add(mirror, true, layering.by_distance[d].weight);
    }
    take(name, summer.Sum());
  }
}

// A thread takes a square of blocks, so that both they and their mirrors come in a few large reads.
void CountsFile::Read(const Layering& layering, Interval row_blocks, int threads,
                      const TakeCounts& take) const {
  constexpr double kSquareBytes = 1 << 20;
  const double squares = 1 + static_cast<double>(starts_.back()) / kSquareBytes;
  const auto side =
      static_cast<std::size_t>(std::ceil(static_cast<double>(grid_.blocks()) / std::sqrt(squares)));
  const std::size_t across = DivideRoundingUp(grid_.blocks(), side);
  const bool mirrored = layering.symmetric && shape_.window > 0;
  std::vector<CountSummer> summers = CountSummer::ForEach(threads, grid_.widest());
  const auto read_square = [&](std::size_t square, int thread) {
    const std::size_t top = row_blocks.begin + square / across * side;
    const std::size_t left = square % across * side;
    const Interval rows = Overlap({top, top + side}, row_blocks);
    const Interval columns = Overlap({left, left + side}, {0, grid_.blocks()});
    std::vector mirrors(columns.size(), PackedBlocks(rows.size()));
    for (std::size_t j = 0; mirrored && j < columns.size(); ++j) {
      mirrors[j] = ReadPacked(left + j, rows);
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const PackedBlocks blocks = ReadPacked(top + i, columns);
      for (std::size_t j = 0; j < columns.size(); ++j) {
        SumLayers(layering, {top + i, left + j}, blocks[j], mirrors[j][i], summers[thread], take);
      }
    }
  };
  ParallelFor(threads, DivideRoundingUp(row_blocks.size(), side) * across, read_square);
}

}  // namespace wordshard
