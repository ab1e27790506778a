#include "wordshard/cooc/count_formats.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <sstream>
#include <utility>

#include "wordshard/base/copy.h"
#include "wordshard/base/error.h"
#include "wordshard/base/random.h"
#include "wordshard/base/strings.h"
#include "wordshard/cooc/packed_counts.h"
#include "wordshard/text/decoder.h"
#include "wordshard/text/output_file.h"

namespace wordshard {
namespace {

struct GloveRecord {
  std::int32_t row;  // Words are numbered from 1.
  std::int32_t column;
  double value;
};

void ForEachRow(const CountsFile& counts,
                const std::function<void(std::span<const GloveRecord>)>& take) {
  const BlockGrid& grid = counts.grid();
  const BlockNumbers numbers(grid, 1);
  const auto layering =
      Layering::Summed(std::max(counts.shape().window, 1), counts.shape().counting.weighting);
  std::vector<std::vector<Count>> blocks(numbers.size());
  counts.Read(layering, {0, grid.blocks()}, 1, [&](BlockName name, std::span<const Count> block) {
    blocks[numbers.Of(name)].assign(block.begin(), block.end());
  });
  std::vector<std::size_t> taken(blocks.size());
  std::vector<GloveRecord> row;
  for (WordId word = 0; word < grid.words(); ++word) {
    row.clear();
    for (std::size_t column_block = 0; column_block < grid.blocks(); ++column_block) {
      const std::size_t number = numbers.Of({grid.BlockOf(word), column_block});
      const std::vector<Count>& block = blocks[number];
      for (std::size_t& i = taken[number]; i < block.size() && block[i].row == grid.PlaceOf(word);
           ++i) {
        row.push_back({static_cast<std::int32_t>(word + 1),
                       static_cast<std::int32_t>(grid.WordAt(column_block, block[i].column) + 1),
                       static_cast<double>(block[i].value) / kCountUnit});
      }
    }
    std::ranges::sort(row, {}, &GloveRecord::column);
    take(row);
  }
}

Vocabulary ReadGloveVocabulary(const std::string& path) {
  Vocabulary vocabulary;
  std::istringstream lines(ReadTextFile(path));
  std::string line;
  for (std::uint64_t number = 1; std::getline(lines, line); ++number) {
    const std::string_view row = Trim(line);
    if (row.empty()) continue;
    const std::size_t space = std::min(row.find_last_of(" \t"), row.size() - 1);
    const std::string_view word = Trim(row.substr(0, space));
    const auto count = ParseNumber<std::uint64_t>(row.substr(space + 1));
    if (!count || word.empty() || vocabulary.Find(word)) {
      throw InputError({.file = path,
                        .line = number,
                        .cause = fmt::format("'{:.60}' is not a new word and its count", row)});
    }
    vocabulary.Add(word, *count);
  }
  if (vocabulary.size() == 0) throw InputError({.file = path, .cause = "it has no words"});
  return vocabulary;
}

// Calls `take` for each record, with its words numbered from 0 and its value in kCountUnits.
void ReadGloveRecords(const std::string& path, std::size_t words,
                      const std::function<void(WordId, WordId, std::uint64_t)>& take) {
  const auto fail = [&](const std::string& cause, const char* remedy) {
    throw InputError({.file = path, .cause = cause, .remedy = remedy});
  };
  ByteSource source(path);
  std::vector<GloveRecord> records(1 << 12);
  const std::span<char> buffer(reinterpret_cast<char*>(records.data()),
                               records.size() * sizeof(GloveRecord));
  std::uint64_t number = 0;
  for (std::size_t bytes = source.NextMember() ? source.member().Read(buffer) : 0; bytes > 0;
       bytes = source.member().Read(buffer)) {
    for (const auto& [row, column, value] : std::span(records).first(bytes / sizeof(GloveRecord))) {
      ++number;
      const bool fits = value > 0 && value < 0x1p63 / kCountUnit;
      if (std::min(row, column) < 1 || std::cmp_greater(std::max(row, column), words) || !fits) {
        fail(fmt::format("record {} is ({}, {}, {}), which is no count for {} words", number, row,
                         column, value, words),
             "Give the vocabulary file that it was counted with.");
      }
      take(row - 1, column - 1, std::max<std::uint64_t>(1, std::llround(value * kCountUnit)));
    }
    if (bytes % sizeof(GloveRecord) != 0) {
      fail(fmt::format("it ends within record {}", number + 1), "Copy or count it again.");
    }
  }
  if (source.NextMember()) fail("it is an archive of several files", "Unpack it.");
  if (number == 0) fail("it has no records", "Count it again.");
}

}  // namespace

void WriteTriples(const CountsFile& counts, const std::string& path) {
  OutputFile file(path);
  const Vocabulary& words = counts.vocabulary();
  ForEachRow(counts, [&](std::span<const GloveRecord> cells) {
    for (const auto& [row, column, value] : cells) {
      file.Write(fmt::format("{}\t{}\t{}\n", words.word(row - 1), words.word(column - 1), value));
    }
  });
  file.Commit();
}

void WriteGloveCounts(const CountsFile& counts, const std::string& records_path,
                      const std::string& vocabulary_path) {
  OutputFile records(records_path);
  OutputFile words(vocabulary_path);
  const Vocabulary& vocabulary = counts.vocabulary();
  for (WordId id = 0; id < vocabulary.size(); ++id) {
    words.Write(fmt::format("{} {}\n", vocabulary.word(id), vocabulary.counts()[id]));
  }
  ForEachRow(counts, [&](std::span<const GloveRecord> row) { records.Write(std::as_bytes(row)); });
  records.Commit();
  words.Commit();
}

void ImportGloveCounts(const std::string& records_path, const std::string& vocabulary_path,
                       int block_size, const std::string& path) {
  const Vocabulary vocabulary = ReadGloveVocabulary(vocabulary_path);
  const BlockGrid grid(vocabulary.size(), block_size);
  const BlockNumbers numbers(grid, 1);
  std::vector<std::vector<Count>> blocks(numbers.size());
  std::uint64_t checksum = 0;
  ReadGloveRecords(records_path, grid.words(), [&](WordId row, WordId column, std::uint64_t value) {
    blocks[numbers.Of({grid.BlockOf(row), grid.BlockOf(column)})].push_back(
        {grid.PlaceOf(row), grid.PlaceOf(column), value});
    checksum += Rng({row, column, value}).Next();
  });
  CountSummer summer(grid.widest());
  std::string packed;
  std::vector<std::uint64_t> sizes;
  std::uint64_t cells = 0;
  for (std::vector<Count>& block : blocks) {
    summer.Add(std::exchange(block, {}));
    const std::span<const Count> sums = summer.Sum();
    const std::size_t start = packed.size();
    PackCounts(sums, grid, packed);
    sizes.push_back(packed.size() - start);
    cells += sums.size();
  }
  CountsWriter writer(path, vocabulary, {0, {.block_size = block_size}},
                      {{"corpus_checksum", fmt::format("{:016x}", checksum)}}, sizes, cells);
  ParallelBatches(1, packed.size(), 1 << 20, [&](Interval part, int /*thread*/) {
    writer.Write(part, [&](std::span<std::byte> bytes) {
      CopyRange(std::as_bytes(std::span(packed)).subspan(part.begin, part.size()), bytes.begin());
    });
  });
  writer.Commit();
}

}  // namespace wordshard
