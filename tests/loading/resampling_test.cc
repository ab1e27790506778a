#include "wordshard/loading/resampling.h"

#include <gmock/gmock.h>

#include <map>

#include "loading/corpora.h"
#include "support/files.h"

namespace wordshard {
namespace {

Corpus Load(Job& job, const Lines& lines) {
  return LoadCorpus(job, {.source = ReadyTokens(lines)}, {.min_count = 1});
}

// No two lines are alike, and nor are two pieces of a long one.
Lines LinesOfLengths(const std::vector<std::uint32_t>& lengths) {
  Rng rng({1});
  Lines lines;
  for (const std::uint32_t length : lengths) {
    lines.push_back({"line" + std::to_string(lines.size())});
    while (lines.back().size() < length) lines.back().push_back(std::to_string(rng.Below(300)));
  }
  return lines;
}

// Checks that a sample is as many draws as there are units, and gives the share that was drawn.
double ShareDrawn(const Lines& sample, const Lines& units) {
  EXPECT_EQ(sample.size(), units.size());
  std::map<std::vector<std::string>, int> copies;
  for (const auto& unit : units) copies[unit] = 0;
  for (const auto& line : sample) ++copies[line];
  EXPECT_EQ(copies.size(), units.size());
  const auto drawn = std::ranges::count_if(copies, [](auto& unit) { return unit.second > 0; });
  return static_cast<double>(drawn) / static_cast<double>(units.size());
}

TEST(Resampled, DrawsWholeLinesAlikeOnAnyRanksAndThreads) {
  Rng rng({2});
  std::vector<std::uint32_t> lengths(4000);
  for (std::uint32_t& length : lengths) length = 1 + rng.Below(rng.Below(100) == 0 ? 5000 : 20);
  const Lines lines = LinesOfLengths(lengths);
  Job job(Communicator::World(), {.threads = 3, .memory = {300'000}});
  const Corpus sample = Resampled(job, Load(job, lines), 7);
  const Lines drawn = LinesOf(job, sample);
  EXPECT_NEAR(ShareDrawn(drawn, lines), 0.632, 0.02);
  std::vector<std::uint64_t> occurrences(sample.vocabulary.size());
  for (const auto& line : drawn) {
    for (const std::string& word : line) ++occurrences[*sample.vocabulary.Find(word)];
  }
  EXPECT_EQ(sample.occurrences, occurrences);

  Job alone({}, {.threads = 1});
  const Corpus whole = Load(alone, lines);
  EXPECT_TRUE(LinesOf(alone, Resampled(alone, whole, 7)) == drawn);
  EXPECT_EQ(Resampled(alone, whole, 7).checksum, sample.checksum);
  const std::uint64_t before = alone.store().bytes_in_memory();
  const Corpus other = Resampled(alone, whole, 8);
  EXPECT_LE(alone.store().bytes_in_memory() - before, 8 * lines.size());
  EXPECT_FALSE(LinesOf(alone, other) == drawn);
  EXPECT_NE(other.checksum, sample.checksum);
}

TEST(Resampled, EqualsTheSampleWrittenOutAndLoaded) {
  // Each line is there three times, so every word is in the whole corpus's vocabulary.
  Rng rng({3});
  Lines lines;
  for (int line = 0; line < 4000; ++line) {
    std::vector<std::string> words(1 + rng.Below(12));
    for (std::string& word : words) word = std::to_string(rng.Below(1 + rng.Below(20'000)));
    lines.insert(lines.end(), 3, words);
  }
  Job job(Communicator::World(), {.threads = 2});
  const Lines written = LinesOf(job, Resampled(job, Load(job, lines), 7));
  Vocabulary start;
  start.Add("absent", 9);
  for (int word = 15'000; word < 16'000; ++word) start.Add(std::to_string(word), word % 2);
  for (const Vocabulary* known : std::vector<const Vocabulary*>{nullptr, &start}) {
    const Corpus whole = LoadCorpus(job, {.source = ReadyTokens(lines)}, {.min_count = 3}, known);
    const Corpus sample = Resampled(job, whole, 7, known);
    const Corpus want = LoadCorpus(job, {.source = ReadyTokens(written)}, {.min_count = 3}, known);
    EXPECT_LT(want.vocabulary.size(), whole.vocabulary.size());
    EXPECT_EQ(sample.vocabulary.Words(), want.vocabulary.Words());
    EXPECT_EQ(sample.vocabulary.counts(), want.vocabulary.counts());
    EXPECT_EQ(sample.occurrences, want.occurrences);
    EXPECT_TRUE(LinesOf(job, sample) == LinesOf(job, want));
  }
}

TEST(Resampled, DrawsAHugeLineInPieces) {
  const Lines lines = LinesOfLengths({100, 150'000, 3000, 7});
  Lines units = {lines[0], {}, lines[2], lines[3]};
  for (std::size_t i = 0, unit = 1; i < lines[1].size(); ++i) {
    if ((100 + i) % 1024 == 0) unit = (units.emplace_back(), units.size() - 1);
    units[unit].push_back(lines[1][i]);
  }
  Job job(Communicator::World(), {.threads = 2});
  EXPECT_NEAR(ShareDrawn(LinesOf(job, Resampled(job, Load(job, lines), 1)), units), 0.632, 0.1);
  EXPECT_THAT(ErrorFrom([&] { (void)Resampled(job, Load(job, {lines[0]}), 1); }),
              testing::HasSubstr("one short line"));
}

}  // namespace
}  // namespace wordshard
