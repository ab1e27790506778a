#include <gmock/gmock.h>

#include <filesystem>

#include "support/files.h"
#include "support/matrices.h"
#include "wordshard/store/atomic_file.h"
#include "wordshard/store/hdf5_file.h"
#include "wordshard/store/spill_store.h"

namespace wordshard {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

std::ptrdiff_t FilesIn(const TemporaryFolder& folder) {
  return std::distance(fs::directory_iterator(folder.path()), {});
}

TEST(AtomicFile, KeepsTheOldContentsUntilItIsCommitted) {
  const TemporaryFolder folder;
  const std::string path = folder.Write("a", "old");
  AtomicFile(path).Write("abandoned");
  EXPECT_EQ(FilesIn(folder), 1);
  AtomicFile file(path);
  file.Write("new");
  EXPECT_EQ(ReadWholeFile(path), "old");
  file.Commit();
  EXPECT_EQ(ReadWholeFile(path), "new");
  EXPECT_EQ(FilesIn(folder), 1);
}

TEST(AtomicFile, KeepsALinkALinkAndAPrivateFilePrivate) {
  const TemporaryFolder folder;
  const std::string target = folder.Write("target", "old");
  const fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(target, owner_only);
  fs::create_symlink(target, folder / "link");
  AtomicFile(folder / "link").Commit();
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(ReadWholeFile(target), "");
  EXPECT_EQ(fs::status(target).permissions(), owner_only);
}

TEST(AtomicFile, RefusesWhatIsNoPlaceForAFile) {
  const TemporaryFolder folder;
  EXPECT_THAT(ErrorFrom([&] { CheckWritable(folder / "no/a"); }), HasSubstr("No such file"));
  EXPECT_THAT(ErrorFrom([&] { CheckWritable(folder.path()); }), HasSubstr("a folder"));
}

TEST(SpillStore, GivesBackWhatItSpillsAndLeavesNoFile) {
  const TemporaryFolder folder;
  SpillStore store(20, folder.path());
  std::vector<SpillStore::Blob> blobs(50);
  for (int i = 0; i < 50; ++i) {
    const std::vector<int> values = {i, -i};
    blobs[i] = store.Put(std::as_bytes(std::span(values)));
  }
  EXPECT_EQ(store.bytes_in_memory(), 16U);
  EXPECT_EQ(FilesIn(folder), 0);
  std::vector<int> buffer;
  for (int i = 0; i < 50; ++i) {
    const std::span<const int> values = blobs[i].View(buffer);
    EXPECT_THAT(std::vector(values.begin(), values.end()), ElementsAre(i, -i));
    blobs[i] = {};
  }
  EXPECT_EQ(store.bytes_in_memory(), 0U);
}

TEST(Hdf5File, GivesBackWhatWasWritten) {
  const TemporaryFolder folder;
  Rng rng({1});
  const Matrix part = RandomMatrix(3, 2, rng);
  const Settings attributes = {{"whole", std::int64_t{1} << 40}, {"real", 0.25}, {"text", "東京"}};
  Hdf5File written = Hdf5File::Create(folder / "a.h5", "model");
  written.WriteAttributes(attributes, "a/b");
  written.WriteStrings("words", std::vector<std::string>{"and/or", ".", "new york"});
  written.WriteArray<std::uint64_t>("counts", {1ULL << 63});
  written.CreateMatrix("group/matrix", 7, 5);
  written.WriteRows("group/matrix", {1, 2, 3}, part.view());
  written.Commit();

  const Hdf5File file = Hdf5File::Open(folder / "a.h5");
  EXPECT_EQ(file.kind(), "model");
  EXPECT_EQ(file.ReadAttributes("a/b"), attributes);
  EXPECT_THAT(file.ReadStrings("words"), ElementsAre("and/or", ".", "new york"));
  EXPECT_THAT(file.ReadArray<std::uint64_t>("counts"), ElementsAre(1ULL << 63));
  EXPECT_EQ(file.ReadMatrix("group/matrix").row(5)[4], part.row(2)[1]);
  EXPECT_FALSE(file.Has("no/such"));
}

TEST(Hdf5File, RefusesFilesThatItCannotTrust) {
  const TemporaryFolder folder;
  const std::string path = folder / "a.h5";
  const auto refusal = [&] {
    return ErrorFrom([&] { (void)Hdf5File::Open(path).ReadMatrix("m"); });
  };
  const auto write = [&](std::int64_t version) {
    Hdf5File file = Hdf5File::Create(path, "model");
    file.WriteAttributes({{"format_version", version}});
    file.CreateMatrix("m", 1'000'000'000, 300);
    file.Commit();
  };
  write(99);
  EXPECT_THAT(refusal(), HasSubstr("format version 99"));
  write(1);
  EXPECT_THAT(refusal(), HasSubstr("claims more values"));
  fs::resize_file(path, fs::file_size(path) - 10);
  EXPECT_THAT(refusal(), HasSubstr("cut short"));
  folder.Write("a.h5", "plain text");
  EXPECT_THAT(refusal(), HasSubstr("not an HDF5 file"));
}

}  // namespace
}  // namespace wordshard
