#include "wordshard/compare/stability.h"

#include <algorithm>
#include <numeric>

#include "compare/run_group.h"

namespace wordshard {
namespace {

struct Tally {
  WordId word = 0;
  int runs = 0;
  std::size_t places = 0;  // Their sum.
};

std::vector<Tally> TallyOf(std::span<const std::vector<WordId>> lists) {
  std::vector<Tally> seen;
  for (const std::vector<WordId>& list : lists) {
    for (std::size_t place = 0; place < list.size(); ++place)
      seen.push_back({list[place], 1, place});
  }
  std::ranges::sort(seen, {}, &Tally::word);
  std::vector<Tally> tallies;
  for (const Tally& one : seen) {
    if (tallies.empty() || tallies.back().word != one.word) tallies.push_back({.word = one.word});
    ++tallies.back().runs;
    tallies.back().places += one.places;
  }
  return tallies;
}

std::vector<RecurringNeighbor> Commonest(std::span<const std::vector<WordId>> lists,
                                         const SharedWords& shared) {
  std::vector<Tally> tallies = TallyOf(lists);
  std::ranges::sort(tallies, {}, [](const Tally& tally) {
    return std::tuple(-tally.runs, tally.places, tally.word);
  });
  std::vector<RecurringNeighbor> commonest;
  for (const Tally& tally : std::span(tallies).first(lists[0].size())) {
    commonest.push_back({std::string(shared.word(tally.word)), tally.runs});
  }
  return commonest;
}

// The first 100 words, the next 900, and so on.
std::vector<StabilityBand> Bands(std::span<const double> stabilities, const RunGroup& group) {
  std::vector<WordId> order(stabilities.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](WordId word) { return group.ranks[word]; });
  std::vector<StabilityBand> bands;
  for (std::size_t done = 0, end = 100; done < order.size(); done = end, end *= 10) {
    StabilityBand band{.first = done + 1, .last = std::min(end, order.size())};
    const auto size = static_cast<double>(band.last - done);
    for (std::size_t place = done; place < band.last; ++place) {
      band.stability += stabilities[order[place]] / size;
      band.noise += group.noise[order[place]] / size;
    }
    bands.push_back(band);
  }
  return bands;
}

}  // namespace

double SharedNeighbors(std::span<const std::vector<WordId>> lists) {
  double in_common = 0;
  double listed = 0;
  for (const Tally& tally : TallyOf(lists)) {
    in_common += tally.runs * (tally.runs - 1.0);
    listed += tally.runs;
  }
  return in_common / (listed * static_cast<double>(lists.size() - 1));
}

Stability Stability::Of(std::span<const NamedModel> runs, const CompareOptions& options,
                        int threads) {
  CheckEnoughRuns(runs, "the group");
  const SharedWords shared(runs);
  const std::vector<WordId> words = WordsToList(shared, options);
  WarnIfNotResampled(runs);
  const RunGroup group = RunGroup::Of(shared, {0, runs.size()}, threads);

  std::vector<std::vector<std::vector<WordId>>> lists(words.size());  // By word, and then by run.
  for (std::size_t run = 0; run < runs.size(); ++run) {
    auto nearest = NearestWords(shared.VectorsIn(run).view(), words, options.neighbors, threads);
    for (std::size_t i = 0; i < words.size(); ++i) lists[i].push_back(std::move(nearest[i]));
  }
  std::vector<double> stabilities(words.size());
  std::ranges::transform(lists, stabilities.begin(), SharedNeighbors);

  Stability result{.runs = runs.size(),
                   .neighbors = lists[0][0].size(),
                   .shared_words = shared.size(),
                   .left_out = shared.left_out()};
  if (options.words.empty()) result.bands = Bands(stabilities, group);
  std::vector<std::size_t> order(words.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return stabilities[i]; });
  order.resize(options.Listed(order.size()));
  for (const std::size_t i : order) {
    result.words.push_back({.word = std::string(shared.word(words[i])),
                            .count = group.counts[words[i]],
                            .stability = stabilities[i],
                            .noise = group.noise[words[i]],
                            .neighbors = Commonest(lists[i], shared)});
  }
  return result;
}

}  // namespace wordshard
