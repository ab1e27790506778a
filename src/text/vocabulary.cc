#include "wordshard/text/vocabulary.h"

#include <algorithm>
#include <utility>

#include "wordshard/base/error.h"
#include "wordshard/base/parallel.h"

namespace wordshard {
namespace {

struct Ranking {
  std::uint64_t count = 0;
  std::uint64_t start = 0;  // The word's first bytes, which settle most ties without a visit to it.
  const std::string_view* word = nullptr;

  static Ranking Of(const WordCount& entry) {
    std::uint64_t start = 0;
    for (std::size_t i = 0; i < sizeof(start); ++i) {
      start = start << 8 | (i < entry.word.size() ? static_cast<unsigned char>(entry.word[i]) : 0);
    }
    return {entry.count, start, &entry.word};
  }
  bool operator<(const Ranking& other) const {
    if (count != other.count) return count > other.count;
    return start != other.start ? start < other.start : *word < *other.word;
  }
};

// Sorts each group, and then merges pairs of them until one is left.
std::vector<Ranking> Sorted(std::span<const std::vector<WordCount>> groups, int threads) {
  std::vector<std::vector<Ranking>> runs(groups.size());
  ParallelFor(threads, runs.size(), [&](std::size_t i, int /*thread*/) {
    runs[i].resize(groups[i].size());
    std::ranges::transform(groups[i], runs[i].begin(), Ranking::Of);
    std::sort(runs[i].begin(), runs[i].end());
  });
  for (std::size_t step = 1; step < runs.size(); step *= 2) {
    ParallelFor(threads, (runs.size() + step - 1) / (2 * step), [&](std::size_t i, int /*thread*/) {
      std::vector<Ranking>& merged = runs[2 * step * i];
      const std::vector<Ranking> left = std::exchange(merged, {});
      const std::vector<Ranking> right = std::exchange(runs[2 * step * i + step], {});
      merged.reserve(left.size() + right.size());
      std::merge(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(merged));
    });
  }
  return runs.empty() ? std::vector<Ranking>() : std::move(runs[0]);
}

}  // namespace

WordId Vocabulary::Add(std::string_view word, std::uint64_t count) {
  const WordId id = words_.Intern(word);
  if (id == counts_.size()) counts_.push_back(0);
  counts_[id] += count;
  return id;
}

Vocabulary Vocabulary::Ranked(std::span<const std::vector<WordCount>> groups, std::size_t max_size,
                              int threads) {
  const std::vector<Ranking> sorted = Sorted(groups, threads);
  const std::size_t size = max_size > 0 ? std::min(max_size, sorted.size()) : sorted.size();
  Vocabulary ranked;
  ranked.words_.Reserve(size);
  ranked.counts_.reserve(size);
  constexpr std::size_t kLookAhead = 8;
  for (std::size_t i = 0; i < size; ++i) {
    if (i + 3 * kLookAhead < size) {
      __builtin_prefetch(sorted[i + 3 * kLookAhead].word);
      __builtin_prefetch(sorted[i + 2 * kLookAhead].word->data());
      ranked.words_.Prefetch(*sorted[i + kLookAhead].word);
    }
    ranked.Add(*sorted[i].word, sorted[i].count);
  }
  return ranked;
}

std::vector<std::string> Vocabulary::Words() const {
  std::vector<std::string> words;
  words.reserve(size());
  for (WordId id = 0; id < size(); ++id) words.emplace_back(word(id));
  return words;
}

void Vocabulary::Write(Hdf5File& file) const {
  file.WriteStrings("words", Words());
  file.WriteArray("counts", counts_);
}

std::pair<std::vector<std::string>, std::vector<std::uint64_t>> Vocabulary::ReadRows(
    const Hdf5File& file) {
  std::vector<std::string> words = file.ReadStrings("words");
  auto counts = file.Has("counts") ? file.ReadArray<std::uint64_t>("counts")
                                   : std::vector<std::uint64_t>(words.size());
  if (counts.size() != words.size()) {
    throw InputError(
        {.file = file.path(),
         .cause = fmt::format("it has {} words but {} counts", words.size(), counts.size())});
  }
  return {std::move(words), std::move(counts)};
}

Vocabulary Vocabulary::Read(const Hdf5File& file) {
  Vocabulary vocabulary;
  const auto [words, counts] = ReadRows(file);
  for (const std::string& word : words) {
    const std::size_t row = vocabulary.size();
    if (const WordId first = vocabulary.Add(word, counts[row]); first != row) {
      throw InputError(
          {.file = file.path(),
           .cause = fmt::format("the word '{}' is in rows {} and {} of /words", word, first, row)});
    }
  }
  return vocabulary;
}

}  // namespace wordshard
