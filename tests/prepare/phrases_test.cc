#include "wordshard/prepare/phrases.h"

#include <gtest/gtest.h>

#include "support/files.h"

namespace wordshard {
namespace {

TEST(PhraseScore, MatchesTheWorkedExample) {
  EXPECT_DOUBLE_EQ(PhraseScore(25, 100, 50, 1'000'000, 5), 4000);
  EXPECT_EQ(PhraseScore(4, 100, 50, 1'000'000, 5), 0);
}

TEST(JoinPhrases, JoinsPairsFromTheLeftAboveTheThresholdAndWithinLines) {
  const TemporaryFolder folder;
  const std::string path = folder.Write("in", "a b c\na b c\nx a\nb y\n");
  const auto joined = [&](double threshold) {
    OutputFile file(folder / "out");
    JoinPhrases(path, 1, threshold, file);
    file.Commit();
    return ReadWholeFile(folder / "out");
  };
  // "a b" scores 10 / 9, and "b c" 10 / 6.
  EXPECT_EQ(joined(1), "a_b c\na_b c\nx a\nb y\n");
  EXPECT_EQ(joined(1.5), "a b_c\na b_c\nx a\nb y\n");
  EXPECT_EQ(joined(10.0 / 6), ReadWholeFile(path));
}

}  // namespace
}  // namespace wordshard
