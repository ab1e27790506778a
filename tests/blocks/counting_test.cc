#include <gtest/gtest.h>

#include <map>
#include <mutex>

#include "support/files.h"
#include "wordshard/blocks/block_counting.h"
#include "wordshard/loading/corpus_loader.h"

namespace wordshard {
namespace {

// Seeded files in a folder that every rank sees, and what plain loops make of them.
class RandomCorpus {
 public:
  static constexpr std::int64_t kMinCount = 3;

  explicit RandomCorpus(std::uint32_t seed) {
    const auto world = Communicator::World();
    world.Broadcast(path_, 0);
    Rng rng({seed});
    const std::uint32_t line_length = seed % 3 == 0 ? 100'000 : 9;
    const std::uint32_t most_tokens = seed % 4 == 1 ? 12 : 2000;
    for (std::uint32_t file = 0; file <= seed % 3; ++file) {
      std::string text = "a b a b a b";
      lines_.push_back({"a", "b", "a", "b", "a", "b"});
      for (std::uint32_t left = rng.Below(most_tokens); left > 0; --left) {
        const bool new_line = rng.Below(line_length) == 0;
        if (new_line) lines_.emplace_back();
        const std::uint32_t bound = 1 + rng.Below(150);
        text +=
            (new_line ? "\n" : " ") + lines_.back().emplace_back(std::to_string(rng.Below(bound)));
      }
      if (world.is_coordinator()) folder_.Write("text/" + std::to_string(file), text);
    }
    for (const auto& line : lines_) {
      for (const std::string& word : line) ++counts_[word];
    }
    std::erase_if(counts_, [](const auto& entry) { return entry.second < kMinCount; });
    for (auto& line : lines_)
      std::erase_if(line, [&](const std::string& word) { return !counts_.contains(word); });
    world.Barrier();
  }
  ~RandomCorpus() { Communicator::World().Barrier(); }

  [[nodiscard]] std::string PathOf(const std::string& name) const { return path_ + '/' + name; }
  [[nodiscard]] Corpus Load(Job& job) const {
    return LoadCorpus(job, std::vector{PathOf("text")}, {.min_count = kMinCount});
  }
  [[nodiscard]] const std::map<std::string, std::uint64_t>& counts() const { return counts_; }

  [[nodiscard]] std::vector<Token> Tokens(const Vocabulary& vocabulary) const {
    std::vector<Token> tokens;
    for (const auto& line : lines_) {
      Token flag = kLineStart;
      for (const std::string& word : line)
        tokens.push_back(*vocabulary.Find(word) | std::exchange(flag, 0));
    }
    return tokens;
  }

  using Cells = std::map<std::tuple<std::size_t, WordId, WordId>, std::uint64_t>;
  [[nodiscard]] Cells Count(const Vocabulary& vocabulary, const Layering& layering) const {
    Cells cells;
    for (const auto& line : lines_) {
      for (std::size_t i = 0; i < line.size(); ++i) {
        for (std::size_t j = i + 1; j < line.size() && j - i <= layering.window(); ++j) {
          const auto [layer, weight] = layering.by_distance[j - i - 1];
          cells[{layer, *vocabulary.Find(line[i]), *vocabulary.Find(line[j])}] += weight;
          if (layering.symmetric)
            cells[{layer, *vocabulary.Find(line[j]), *vocabulary.Find(line[i])}] += weight;
        }
      }
    }
    return cells;
  }

 private:
  TemporaryFolder folder_;
  std::string path_ = folder_.path();
  std::vector<std::vector<std::string>> lines_;
  std::map<std::string, std::uint64_t> counts_;
};

// Odd seeds get so little memory that everything spills.
ResourceOptions ResourcesFor(std::uint32_t seed) {
  return {.threads = static_cast<int>(1 + seed / 2 % 2), .memory = {seed % 2 == 1 ? 2U : 1U << 30}};
}

TEST(LoadCorpus, GivesTheExactVocabularyAndEveryTokenOnce) {
  for (std::uint32_t seed = 0; seed < 12; ++seed) {
    const RandomCorpus text(seed);
    Job job(Communicator::World(), ResourcesFor(seed));
    const Corpus corpus = text.Load(job);
    std::map<std::string, std::uint64_t> counts;
    for (WordId id = 0; id < corpus.vocabulary.size(); ++id) {
      counts[std::string(corpus.vocabulary.word(id))] = corpus.vocabulary.counts()[id];
    }
    EXPECT_EQ(counts, text.counts());
    const std::vector<Token> all = text.Tokens(corpus.vocabulary);
    std::vector<Token> ours(corpus.share.size());
    corpus.tokens.Read(corpus.share.begin, ours);
    EXPECT_EQ(job.world().Allreduce(std::uint64_t{ours.size()}, Reduction::kSum), all.size());
    EXPECT_TRUE(std::ranges::equal(ours, std::span(all).subspan(corpus.share.begin, ours.size())))
        << seed;

    Job alone(job.world().Split(job.world().rank()), {.threads = 1});
    EXPECT_EQ(text.Load(alone).checksum, corpus.checksum);
  }
}

TEST(CountBlocks, EqualsANaiveCounterDirectlyAndThroughAFile) {
  for (std::uint32_t seed = 0; seed < 12; ++seed) {
    const RandomCorpus text(seed);
    Job job(Communicator::World(), ResourcesFor(seed));
    const Corpus corpus = text.Load(job);
    const int window = static_cast<int>(1 + seed % 7);
    const int block_size = seed % 5 == 0 ? 4096 : 13;
    WriteCounts(job, corpus, {7, {.block_size = block_size}}, {}, text.PathOf("counts.h5"));
    const CountsFile file(text.PathOf("counts.h5"));
    const BlockGrid& grid = file.grid();
    for (const Layering& layering : {Layering::Summed(window, Weighting::kHarmonic),
                                     Layering::Separate(window, Weighting::kFlat, seed % 4 < 2)}) {
      RandomCorpus::Cells want = text.Count(corpus.vocabulary, layering);
      std::erase_if(want, [&](const auto& cell) {
        return OwnerOf(grid, grid.BlockOf(std::get<1>(cell.first)), job.world().size()) !=
               job.world().rank();
      });
      RandomCorpus::Cells got;
      std::mutex mutex;
      const auto take = [&](BlockName name, std::span<const Count> counts) {
        const std::lock_guard lock(mutex);
        for (const Count count : counts) {
          got[{name.layer, grid.WordAt(name.row, count.row),
               grid.WordAt(name.column, count.column)}] += count.value;
        }
      };
      CountBlocks(job, corpus, {grid, layering, {0, grid.blocks()}, take});
      EXPECT_EQ(std::exchange(got, {}), want) << seed;
      ReadBlocks(job, file, {grid, layering, {0, grid.blocks()}, take});
      EXPECT_EQ(got, want) << seed;
    }
    EXPECT_EQ(job.world().Allreduce(job.store().bytes_spilled(), Reduction::kSum) > 0,
              seed % 2 == 1);
  }
}

}  // namespace
}  // namespace wordshard
