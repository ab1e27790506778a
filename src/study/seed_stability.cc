// The measure of a study that needs no test set.
#include <numeric>

#include "study/bootstrap.h"
#include "wordshard/base/copy.h"
#include "wordshard/base/parallel.h"
#include "wordshard/compare/stability.h"
#include "wordshard/study/measures.h"

namespace wordshard {
namespace {

// The words are spread evenly over the most frequent, whose neighbours are those that people read.
constexpr std::size_t kProbedWords = 1000;
constexpr std::size_t kFrequentWords = 10'000;

// Leaving a run out takes its pairs from the mean over all pairs, which shows what they were.
std::vector<double> SharedWithOthers(const std::vector<std::vector<WordId>>& lists) {
  const auto runs = static_cast<double>(lists.size());
  const double of_all = SharedNeighbors(lists);
  std::vector<double> shares(lists.size(), of_all);
  for (std::size_t run = 0; lists.size() > 2 && run < lists.size(); ++run) {
    std::vector<std::vector<WordId>> others = lists;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(run));
    shares[run] = (runs * of_all - (runs - 2) * SharedNeighbors(others)) / 2;
  }
  return shares;
}

}  // namespace

NeighborLists NeighborsForStability(const Lexicon& lexicon, int threads) {
  const std::size_t frequent = std::min(kFrequentWords, lexicon.vectors().rows());
  Matrix queries(std::min(kProbedWords, frequent), lexicon.model().dim());
  std::vector<std::optional<WordId>> rows;
  for (std::size_t i = 0; i < queries.rows(); ++i) {
    const auto row = static_cast<WordId>(i * frequent / queries.rows());
    CopyRange(lexicon.vectors().row(row), queries.row(i).begin());
    rows.emplace_back(lexicon.Canonical(row));
  }
  NeighborLists lists;
  for (const auto& found :
       lexicon.Nearest(queries.view(), rows, CompareOptions().neighbors, threads)) {
    std::ranges::transform(found, std::back_inserter(lists.emplace_back()), &Neighbor::row);
  }
  return lists;
}

std::vector<Measure> StabilityOf(std::span<const NeighborLists> runs, int threads) {
  const std::size_t words = runs[0].size();
  std::vector<std::vector<double>> shares(words);  // By word, and then by run.
  ParallelFor(threads, words, [&](std::size_t word, int /*thread*/) {
    std::vector<std::vector<WordId>> lists;
    for (const NeighborLists& run : runs) lists.push_back(run[word]);
    shares[word] = SharedWithOthers(lists);
  });
  std::vector<std::uint64_t> keys(words);
  std::iota(keys.begin(), keys.end(), 0);
  const Bootstrap bootstrap("words", keys);
  std::vector measures(runs.size(), Measure{.task = "stability",
                                            .dataset = "frequent words",
                                            .metric = "% of neighbours shared",
                                            .role = Measure::Role::kHeadline,
                                            .used = words,
                                            .total = words,
                                            .units = words});
  for (std::size_t sample = 0; sample <= kBootstrapSamples; ++sample) {
    const std::vector<int> times = bootstrap.Draw(sample);
    for (std::size_t run = 0; run < runs.size(); ++run) {
      double sum = 0;
      for (std::size_t word = 0; word < words; ++word) sum += times[word] * shares[word][run];
      measures[run].values.push_back(100 * sum / static_cast<double>(words));
    }
  }
  return measures;
}

}  // namespace wordshard
