#include <gtest/gtest.h>

#include <atomic>
#include <cmath>

#include "support/files.h"
#include "wordshard/base/error.h"
#include "wordshard/base/json.h"
#include "wordshard/base/matrix.h"
#include "wordshard/base/parallel.h"
#include "wordshard/base/random.h"
#include "wordshard/base/units.h"

namespace wordshard {
namespace {

TEST(EvenShare, CoversAnyTotalOnceAndEvenly) {
  for (const std::uint64_t total : {0ULL, 1ULL, 17ULL, 3'000'000'001ULL, ~0ULL}) {
    for (const std::uint64_t parts : {1, 2, 7, 40}) {
      std::uint64_t next = 0;
      for (std::uint64_t part = 0; part < parts; ++part) {
        const Interval share = EvenShare(total, part, parts);
        EXPECT_EQ(share.begin, next);
        EXPECT_LE(share.size() - total / parts, 1U);
        next = share.end;
      }
      EXPECT_EQ(next, total);
    }
  }
}

TEST(ParallelFor, VisitsEachIndexOnceAndReportsTheFirstFailure) {
  std::atomic<std::size_t> sum = 0;
  ParallelFor(3, 1000, [&](std::size_t i, int /*thread*/) { sum += i; });
  EXPECT_EQ(sum, 499500U);
  const auto fail_from_40 = [](std::size_t i, int /*thread*/) {
    if (i >= 40) throw Error("{}", i);
  };
  EXPECT_EQ(ErrorFrom([&] { ParallelFor(3, 100, fail_from_40); }), "40");
}

TEST(Rng, IsSplitMix64AndDependsOnTheOrderOfItsKeys) {
  EXPECT_EQ(Rng({}).Next(), 0xE220A8397B1DCDAFU);  // The published first value for seed 0.
  EXPECT_NE(Rng({1, 2}).Next(), Rng({2, 1}).Next());
}

TEST(Matrix, AlignsItsRowsAndFindsAnyValueThatIsNotFinite) {
  Matrix matrix(3, 17);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(matrix.row(1).data()) % 64, 0U);
  EXPECT_TRUE(AllFinite(matrix.view()));
  for (const float bad : {NAN, INFINITY, -INFINITY}) {
    matrix.row(2)[16] = bad;
    EXPECT_FALSE(AllFinite(matrix.view()));
  }
}

TEST(Units, ReadWhatPeopleWrite) {
  EXPECT_EQ(ParseByteSize("256M")->bytes, 256U << 20);
  EXPECT_EQ(ParseByteSize("2 GiB")->bytes, 2ULL << 30);
  EXPECT_EQ(ParseDuration("1.5h")->seconds, 5400);
  for (const char* bad : {"", "M", "-1M", "0M", "5", "5X", "infG"})
    EXPECT_FALSE(ParseByteSize(bad));
  EXPECT_EQ(FormatBytes(1536), "1.5K");
}

TEST(Json, KeepsTextAsText) {
  EXPECT_EQ(JsonText(ToJson({{"a\"", "\\\né\xff"}, {"b", std::nan("")}})),
            R"({"a\"":"\\\né�","b":null})");
  EXPECT_EQ(JsonText(WithFewestDigits(0.1F)), "0.1");
}

}  // namespace
}  // namespace wordshard
