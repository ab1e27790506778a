#include <gmock/gmock.h>

#include <map>
#include <sstream>

#include "support/files.h"
#include "wordshard/base/random.h"
#include "wordshard/cooc/packed_counts.h"
#include "wordshard/cooc/segment_counter.h"

namespace wordshard {
namespace {

using Row = std::map<std::string, double>;

// One layer's whole matrix, by the words of its rows and columns.
std::map<std::string, Row> CountText(const std::string& text, const Layering& layering,
                                     std::size_t layer = 0) {
  WordTable words;
  std::vector<Token> tokens(layering.window(), kLineStart);
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream stream(line);
    Token flag = kLineStart;
    for (std::string word; stream >> word; flag = 0) tokens.push_back(words.Intern(word) | flag);
  }
  tokens.resize(tokens.size() + layering.window(), kLineStart);
  const BlockGrid grid(words.size(), 7);
  const auto read = [&](std::size_t first, std::span<Token> some) {
    std::ranges::copy(std::span(tokens).subspan(first, some.size()), some.begin());
  };
  SegmentCounter counter(tokens.size(), read, grid, layering, {.threads = 2, .piece_pairs = 5});
  std::map<std::string, Row> matrix;
  CountSummer summer(grid.widest());
  for (std::size_t row = 0; row < grid.blocks(); ++row) {
    counter.CountRows(std::vector{row});
    for (std::size_t column = 0; column < grid.blocks(); ++column) {
      counter.AddBlock({row, column, layer}, summer);
      for (const Count count : summer.Sum()) {
        matrix[std::string(words[grid.WordAt(row, count.row)])]
              [std::string(words[grid.WordAt(column, count.column)])] =
                  static_cast<double>(count.value) / kCountUnit;
      }
    }
  }
  return matrix;
}

std::string DogText(const std::string& last_dog) {
  return "i have a dog that sits on my lap\nat the park a dog enjoys running around\n"
         "animal shelters have " +
         last_dog + " to adopt";
}

Row DogRow(const std::vector<double>& values) {
  const std::vector<std::string> words = {"a",    "that", "enjoys",  "have",     "to",
                                          "sits", "park", "running", "shelters", "adopt"};
  Row row;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (values[i] > 0) row[words[i]] = values[i];
  }
  return row;
}

TEST(Counting, GivesGerthsDogTables) {
  const std::string text = DogText("dog");
  const auto by_distance = Layering::Separate(2, Weighting::kFlat, true);
  EXPECT_EQ(CountText(text, Layering::Summed(2, Weighting::kFlat))["dog"],
            DogRow({2, 1, 1, 2, 1, 1, 1, 1, 1, 1}));
  EXPECT_EQ(CountText(text, by_distance, 0)["dog"], DogRow({2, 1, 1, 1, 1, 0, 0, 0, 0, 0}));
  EXPECT_EQ(CountText(text, by_distance, 1)["dog"], DogRow({0, 0, 0, 1, 0, 1, 1, 1, 1, 1}));
  EXPECT_EQ(CountText(text, Layering::Summed(2, Weighting::kHarmonic))["dog"],
            DogRow({2, 1, 1, 1.5, 1, 0.5, 0.5, 0.5, 0.5, 0.5}));
}

TEST(Counting, GivesTheDogTextAsWritten) {
  for (const auto& [weighting, sum, far] :
       {std::tuple{Weighting::kFlat, 74, 1.0}, {Weighting::kHarmonic, 57, 0.5}}) {
    auto matrix = CountText(DogText("dogs"), Layering::Summed(2, weighting));
    EXPECT_EQ(matrix["dog"], DogRow({2, 1, 1, far, 0, far, far, far, 0, 0}));
    int cells = 0;
    double total = 0;
    for (const auto& [word, row] : matrix) {
      for (const auto& [other, value] : row) {
        ++cells;
        total += value;
      }
    }
    EXPECT_EQ(cells, 72);
    EXPECT_EQ(total, sum);
  }
}

TEST(Counting, KeepsDirectionsApartAndCountsAWordBesideItselfTwice) {
  auto ordered = CountText("a b\na b\nb a", Layering::Separate(1, Weighting::kFlat, false));
  EXPECT_EQ(ordered["a"], (Row{{"b", 2}}));
  EXPECT_EQ(ordered["b"], (Row{{"a", 1}}));
  EXPECT_EQ(CountText("a b a", Layering::Summed(5, Weighting::kHarmonic))["a"],
            (Row{{"a", 1}, {"b", 2}}));
}

TEST(CountSummer, SortsAddsAndRefusesToOverflow) {
  const std::vector<Count> a = {{2, 1, 5}, {0, 4000, 1}};
  CountSummer summer(4096);
  summer.Add(a);
  summer.Add(std::vector<Count>{{2, 1, 7}, {2, 0, 3}});
  EXPECT_TRUE(
      std::ranges::equal(summer.Sum(), std::vector<Count>{{0, 4000, 1}, {2, 0, 3}, {2, 1, 12}}));
  summer.Add(a);
  summer.Add(std::vector<Count>{{2, 1, ~0ULL}});
  EXPECT_THAT(ErrorFrom([&] { (void)summer.Sum(); }), testing::HasSubstr("limit"));
}

TEST(PackedCounts, HaveTheDocumentedBytes) {
  std::string packed;
  PackCounts(std::vector<Count>{{0, 2, 1}, {1, 0, 300}}, BlockGrid(100, 100), packed);
  EXPECT_EQ(packed, "\x02\x04\xFB\x01\xAC\x02");  // Rows have 128 places, so 125 are skipped.
}

TEST(PackedCounts, ComeBackAtEverySizeAndAreRefusedWhenCut) {
  const BlockGrid grid(65'535, 65'536);
  Rng rng({1});
  for (int trial = 0; trial < 50; ++trial) {
    std::vector<Count> counts;
    for (std::uint64_t index = rng.Below(3); index >> 16 < grid.words() && counts.size() < 900;
         index += 1 + (rng.Next() >> (63 - rng.Below(trial % 32 + 1)))) {
      const Count count = {static_cast<std::uint16_t>(index >> 16),
                           static_cast<std::uint16_t>(index),
                           std::max<std::uint64_t>(1, rng.Next() >> rng.Below(64))};
      if (count.column < grid.words()) counts.push_back(count);
    }
    std::string packed;
    PackCounts(counts, grid, packed);
    std::string_view whole = packed;
    std::string_view cut = whole.substr(0, rng.Below(static_cast<std::uint32_t>(whole.size())));
    CountSummer summer(grid.widest());
    EXPECT_TRUE(UnpackCounts(whole, grid, {}, summer) && whole.empty());
    EXPECT_TRUE(std::ranges::equal(summer.Sum(), counts)) << trial;
    EXPECT_FALSE(UnpackCounts(cut, grid, {}, summer));
  }
}

TEST(BlockGrid, KeepsEveryWord) {
  const BlockGrid grid(5000, 4096);
  EXPECT_EQ(grid.SizeOf(0) + grid.SizeOf(1), 5000U);
  EXPECT_EQ(BlockGrid(100, 4096).SizeOf(0), 100U);
  EXPECT_EQ(grid.WordAt(grid.BlockOf(4999), grid.PlaceOf(4999)), 4999U);
  EXPECT_THAT(ErrorFrom([] { BlockGrid(100'000, 2); }), testing::HasSubstr("Raise it to 49"));
}

}  // namespace
}  // namespace wordshard
