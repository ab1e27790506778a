#include "wordshard/store/dataset_writer.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <utility>

#include "support/files.h"
#include "wordshard/base/random.h"

namespace wordshard {
namespace {

std::string RandomBytes(std::size_t size, Rng& rng) {
  std::string bytes(size, '\0');
  for (std::size_t i = 0; i < size; i += 61) bytes[i] = static_cast<char>(1 + rng.Below(255));
  bytes.front() = bytes.back() = 'x';
  return bytes;
}

// From a byte to many pages long, in any order. Some end on a page.
std::vector<Interval> RandomParts(Interval place, Rng& rng) {
  std::vector<Interval> parts;
  for (std::uint64_t begin = place.begin; begin < place.end;) {
    std::uint64_t end = begin + rng.Below(2U << rng.Below(19));
    if (rng.Below(4) == 0) end = DivideRoundingUp(end, 4096) * 4096;
    end = std::min(end, place.end);
    parts.push_back({std::exchange(begin, end) - place.begin, end - place.begin});
  }
  Shuffle(std::span(parts), rng);
  return parts;
}

// On ext4 or XFS, the largest are written past the file cache.
TEST(DatasetWriter, FillsItsPlaceFromAnyPartsAndLeavesTheRest) {
  const TemporaryFolder folder;
  Rng rng({1});
  for (const std::uint64_t size : {1U, 100U, 4096U, 9000U, 300'001U, 5U << 20, 6'000'003U}) {
    for (const std::uint64_t start : {0U, 4090U, 8192U}) {
      const Interval place = {start, start + size};
      const std::string dataset = RandomBytes(size, rng);
      std::string expected(place.end + 5000, '-');
      const std::string path = folder.Write("file", expected);
      expected.replace(start, size, dataset);
      const DatasetWriter writer(path, path, place);
      const std::vector<Interval> parts = RandomParts(place, rng);
      ParallelFor(3, parts.size(), [&](std::size_t i, int /*thread*/) {
        writer.Write(parts[i], [&](std::span<std::byte> bytes) {
          std::ranges::copy(std::as_bytes(std::span(dataset)).subspan(parts[i].begin, bytes.size()),
                            bytes.begin());
        });
      });
      ASSERT_TRUE(ReadWholeFile(path) == expected) << size << " bytes at " << start;
    }
  }
}

}  // namespace
}  // namespace wordshard
