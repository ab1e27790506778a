#include "compare/run_group.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "wordshard/base/error.h"
#include "wordshard/base/progress.h"
#include "wordshard/compare/alignment.h"
#include "wordshard/kernels/rows.h"
#include "wordshard/model/search.h"

namespace wordshard {
namespace {

// The direction that all words share grows with a corpus's size, and says nothing of any one word.
Matrix CentredDirections(Matrix vectors) {
  NormalizeRows(vectors.view());
  std::vector<double> sums(vectors.columns());
  for (std::size_t row = 0; row < vectors.rows(); ++row) {
    std::ranges::transform(sums, vectors.row(row), sums.begin(), std::plus());
  }
  Matrix total(1, vectors.columns());
  std::ranges::transform(sums, total.row(0).begin(),
                         [](double sum) { return static_cast<float>(sum); });
  for (std::size_t row = 0; row < vectors.rows(); ++row) {
    AddScaledRow(-1 / static_cast<float>(vectors.rows()), total.row(0).data(),
                 vectors.row(row).data(), total.view().stride());
  }
  NormalizeRows(vectors.view());
  return vectors;
}

Matrix SumOfAligned(const SharedWords& shared, Interval runs, ConstMatrixView target, int threads) {
  Matrix sum(target.rows(), target.columns());
  for (std::size_t run = runs.begin; run < runs.end; ++run) {
    Matrix vectors = CentredDirections(shared.VectorsIn(run));
    Rotate(vectors.view(), BestRotation(vectors.view(), target, threads).view(), threads);
    for (std::size_t row = 0; row < sum.rows(); ++row) {
      AddScaledRow(1, vectors.row(row).data(), sum.row(row).data(), target.stride());
    }
  }
  return sum;
}

std::vector<WordId> RankOfEachRow(const Vocabulary& vocabulary) {
  std::vector<WordId> order(vocabulary.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](WordId row) { return vocabulary.counts()[row]; });
  std::vector<WordId> ranks(order.size());
  for (WordId rank = 0; rank < order.size(); ++rank) ranks[order[rank]] = rank;
  return ranks;
}

}  // namespace

RunGroup RunGroup::Of(const SharedWords& shared, Interval runs, int threads) {
  // The second pass aligns to the mean, so that it hardly matters which run came first.
  Matrix sum = CentredDirections(shared.VectorsIn(runs.begin));
  for (int pass = 0; pass < 2; ++pass) sum = SumOfAligned(shared, runs, sum.view(), threads);

  RunGroup group;
  const auto n = static_cast<double>(runs.size());
  for (std::size_t word = 0; word < shared.size(); ++word) {
    // A sum of n unit vectors has the square n, plus the cosines of all n (n - 1) ordered pairs.
    const double square = DotRows(sum.row(word).data(), sum.row(word).data(), sum.view().stride());
    group.noise.push_back(std::max(0.0, 1 - (square - n) / (n * (n - 1))));
  }
  NormalizeRows(sum.view());
  group.directions = std::move(sum);

  group.counts.resize(shared.size());
  group.ranks.resize(shared.size());
  for (std::size_t run = runs.begin; run < runs.end; ++run) {
    const Vocabulary& vocabulary = shared.model(run).vocabulary;
    const std::vector<WordId> ranks = RankOfEachRow(vocabulary);
    for (std::size_t word = 0; word < shared.size(); ++word) {
      const WordId row = shared.RowsIn(run)[word];
      group.counts[word] += static_cast<double>(vocabulary.counts()[row]) / n;
      group.ranks[word] += ranks[row] / n;
    }
  }
  return group;
}

void CheckEnoughRuns(std::span<const NamedModel> runs, std::string_view group) {
  if (runs.size() >= 2) return;
  throw Error(
      "{} has {} run{}, and it takes at least 2 to measure noise. Train 4 or more, each with "
      "--resample and its own --seed.",
      group, runs.size(), runs.size() == 1 ? "" : "s");
}

bool WarnIfNotResampled(std::span<const NamedModel> runs) {
  std::map<std::string, const NamedModel*> by_text;
  for (const NamedModel& run : runs) {
    const std::string text = run.model->setting("corpus_checksum");
    if (text.empty() || by_text.emplace(text, &run).second) continue;
    Say(fmt::format(
        "warning: '{}' and '{}' were trained on the very same lines, so their noise is only that "
        "of training, and other text of the same kind would differ more. Train each run with "
        "--resample and its own --seed.",
        by_text[text]->name, run.name));
    return true;
  }
  return false;
}

std::vector<WordId> WordsToList(const SharedWords& shared, const CompareOptions& options) {
  if (!options.words.empty()) return shared.Find(options.words);
  std::vector<WordId> all(shared.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

std::vector<std::vector<WordId>> NearestWords(ConstMatrixView vectors,
                                              std::span<const WordId> words, std::size_t count,
                                              int threads) {
  Matrix queries = RowsOf(vectors, words);
  NormalizeRows(queries.view());
  const auto is_itself = [&](std::size_t query, WordId row) { return words[query] == row; };
  std::vector<std::vector<WordId>> nearest;
  for (const Ranking& found :
       VectorSearch(vectors, threads).Nearest(queries.view(), count, is_itself)) {
    nearest.emplace_back();
    for (const Neighbor& neighbor : found) nearest.back().push_back(neighbor.row);
  }
  return nearest;
}

double Median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  if (values.size() % 2 == 1) return *middle;
  return (*middle + *std::max_element(values.begin(), middle)) / 2;
}

}  // namespace wordshard
