// Any bytes, as GloVe's two files or as the cells of a counts file, give sound counts or an Error.
#include <cstdlib>
#include <cstring>

#include "support/files.h"
#include "wordshard/cooc/count_formats.h"

namespace wordshard {
namespace {

void ReadEveryBlock(const std::string& path) {
  const CountsFile file(path);
  const BlockGrid& grid = file.grid();
  const Layering layering =
      Layering::Summed(std::max(1, file.shape().window), Weighting::kHarmonic);
  file.Read(layering, {0, grid.blocks()}, 1, [&](BlockName name, std::span<const Count> counts) {
    for (const Count count : counts) {
      if (count.row >= grid.SizeOf(name.row) || count.column >= grid.SizeOf(name.column))
        std::abort();
    }
  });
  WriteTriples(file, path + ".txt");
}

// HDF5's own reader is not ours, so the file is well formed and only its numbers are arbitrary.
void WriteArbitraryCounts(std::string_view bytes, const std::string& path) {
  const auto next = [&]() -> std::uint64_t {
    if (bytes.empty()) return 0;
    const auto byte = static_cast<signed char>(bytes[0]);
    bytes.remove_prefix(1);
    return byte < -64 ? std::uint64_t{1} << (byte & 63) : byte;
  };
  Hdf5File file = Hdf5File::Create(path, "counts");
  Vocabulary vocabulary;
  for (std::uint64_t i = next() % 8; i > 0; --i) vocabulary.Add(std::to_string(i), next());
  vocabulary.Write(file);
  for (const char* name : {"window", "block_size", "format_version"})
    file.WriteAttributes({{name, static_cast<std::int64_t>(next())}});
  for (const char* name :
       {"cells/starts", "cells/packed", "cells/row", "cells/column", "cells/value"}) {
    std::vector<std::uint64_t> values(next() % 32);
    for (std::uint64_t& value : values) value = next();
    file.WriteArray(name, values);
  }
  file.Commit();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  static const TemporaryFolder folder;
  const std::string_view input(bytes, size);
  const std::string path = folder / "counts.h5";
  (void)ErrorFrom([&] {
    if (const std::size_t split = input.find("@@"); split != std::string_view::npos) {
      ImportGloveCounts(folder.Write("records", input.substr(split + 2)),
                        folder.Write("words", input.substr(0, split)), 16, path);
    } else {
      WriteArbitraryCounts(input, path);
    }
    ReadEveryBlock(path);
  });
  return 0;
}

}  // namespace wordshard
