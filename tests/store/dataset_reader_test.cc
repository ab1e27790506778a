#include <gmock/gmock.h>

#include <filesystem>

#include "support/files.h"
#include "support/matrices.h"
#include "wordshard/store/hdf5_file.h"

namespace wordshard {
namespace {

using testing::HasSubstr;

TEST(DatasetReader, GivesAnyRunOfRowsWithZerosForPadding) {
  const TemporaryFolder folder;
  Rng rng({1});
  for (const std::size_t columns : {1, 15, 16, 37}) {
    const Matrix stored = RandomMatrix(20, columns, rng);
    Hdf5File written = Hdf5File::Create(folder / "a.h5", "model");
    written.WriteMatrix("m", stored.view());
    written.Commit();
    const Hdf5File file = Hdf5File::Open(folder / "a.h5");
    const DatasetReader reader = file.OpenForThreads<float>("m", {20, columns});
    for (int trial = 0; trial < 10; ++trial) {
      const std::uint32_t first = rng.Below(20);
      Matrix got(1 + rng.Below(20 - first), columns);
      std::ranges::fill(got.view().padded(), 7);
      reader.ReadRows(first, got.view());
      EXPECT_TRUE(
          std::ranges::equal(got.view().padded(), stored.view().Slice(first, got.rows()).padded()));
    }
  }
}

TEST(DatasetReader, RefusesAnotherShapeAndAFileThatShrank) {
  const TemporaryFolder folder;
  Matrix matrix(1000, 3);
  Hdf5File written = Hdf5File::Create(folder / "a.h5", "model");
  written.WriteMatrix("m", matrix.view());
  written.Commit();
  const Hdf5File file = Hdf5File::Open(folder / "a.h5");
  EXPECT_THAT(ErrorFrom([&] {
                (void)file.OpenForThreads<float>("m", {3, 1000});
              }),
              HasSubstr("wrong shape"));
  const DatasetReader reader = file.OpenForThreads<float>("m", {1000, 3});
  std::filesystem::resize_file(folder / "a.h5", 10'000);
  EXPECT_THAT(ErrorFrom([&] { reader.ReadRows(0, matrix.view()); }), HasSubstr("cut short"));
}

}  // namespace
}  // namespace wordshard
