#include "wordshard/compare/change.h"

#include <algorithm>
#include <array>

#include "compare/empirical_null.h"
#include "compare/run_group.h"
#include "wordshard/base/error.h"
#include "wordshard/base/progress.h"
#include "wordshard/compare/alignment.h"
#include "wordshard/kernels/rows.h"

namespace wordshard {
namespace {

// The null has nine parameters, which are fitted to the words.
constexpr std::size_t kFewestWords = 50;
// With two resampled runs a side, chance alone gives a change of up to 1.5 times the noise.
constexpr double kWidespreadChange = 2;

bool SameVectors(const NamedModel& a, const NamedModel& b) {
  return std::ranges::equal(a.model->vectors.view().padded(), b.model->vectors.view().padded());
}

void CheckRunsDiffer(std::span<const NamedModel> runs) {
  for (std::size_t i = 0; i < runs.size(); ++i) {
    for (const NamedModel& earlier : runs.first(i)) {
      if (SameVectors(earlier, runs[i])) {
        throw Error(
            "'{}' and '{}' hold the same vectors, so they show no noise. Train each run with "
            "--resample and its own --seed.",
            earlier.name, runs[i].name);
      }
    }
  }
}

// As from "*.h5 --against new-*.h5". A group against just itself is a fair check, with no change.
void CheckGroupsApart(std::span<const NamedModel> runs, std::span<const NamedModel> against) {
  std::vector<std::string_view> in_both;
  for (const NamedModel& run : runs) {
    const auto same = [&](const NamedModel& other) { return SameVectors(run, other); };
    if (std::ranges::any_of(against, same)) in_both.emplace_back(run.name);
  }
  if (in_both.empty() || in_both.size() == std::max(runs.size(), against.size())) return;
  throw Error("'{}' is in both groups, which would hide their changes. Give each run to one group.",
              in_both[0]);
}

void WarnIfTrainedDifferently(std::span<const NamedModel> models) {
  const NamedModel& first = models[0];
  for (const char* name : {"method", "window", "tokenize", "lowercase"}) {
    const std::string usual = first.model->setting(name);
    for (const NamedModel& other : models) {
      const std::string own = other.model->setting(name);
      if (usual.empty() || own.empty() || own == usual) continue;
      return Say(fmt::format(
          "warning: '{}' and '{}' differ in --{}, which moves words as other text does. Train all "
          "runs with the same options.",
          first.name, other.name, name));
    }
  }
}

std::vector<double> MeansOf(std::span<const double> a, std::span<const double> b) {
  std::vector<double> means(a.size());
  std::ranges::transform(a, b, means.begin(), [](double x, double y) { return (x + y) / 2; });
  return means;
}

// Each word's cosine distance, once `moved` is turned to fit `fixed` on the anchors.
std::vector<double> AlignedDistances(MatrixView moved, ConstMatrixView fixed,
                                     std::span<const WordId> anchors, int threads) {
  const Matrix rotation =
      BestRotation(RowsOf(moved, anchors).view(), RowsOf(fixed, anchors).view(), threads);
  Rotate(moved, rotation.view(), threads);
  std::vector<double> distances;
  for (std::size_t word = 0; word < fixed.rows(); ++word) {
    const double cosine = DotRows(moved.row(word).data(), fixed.row(word).data(), fixed.stride());
    distances.push_back(std::max(0.0, 1 - cosine));
  }
  return distances;
}

std::vector<std::string> Spelt(std::span<const WordId> words, const SharedWords& shared) {
  std::vector<std::string> spelt;
  for (const WordId word : words) spelt.emplace_back(shared.word(word));
  return spelt;
}

}  // namespace

Change Change::Between(std::span<const NamedModel> runs, std::span<const NamedModel> against,
                       const CompareOptions& options, int threads) {
  CheckEnoughRuns(runs, "the first group");
  CheckEnoughRuns(against, "the second group");
  std::vector<NamedModel> models(runs.begin(), runs.end());
  models.insert(models.end(), against.begin(), against.end());
  const SharedWords shared(models);
  if (shared.size() < kFewestWords) {
    throw Error(
        "the models share only {} words, and it takes {} to learn how far unchanged words move. "
        "Train them on more text, or with a lower --min-count.",
        shared.size(), kFewestWords);
  }
  CheckRunsDiffer(runs);
  CheckRunsDiffer(against);
  CheckGroupsApart(runs, against);
  std::vector<WordId> listed = WordsToList(shared, options);
  const bool same_lines = WarnIfNotResampled(runs) || WarnIfNotResampled(against);
  WarnIfTrainedDifferently(models);

  const RunGroup first = RunGroup::Of(shared, {0, runs.size()}, threads);
  RunGroup second = RunGroup::Of(shared, {runs.size(), models.size()}, threads);
  const std::vector<double> noise = MeansOf(first.noise, second.noise);
  const std::vector<double> ranks = MeansOf(first.ranks, second.ranks);

  // Changed words pull the rotation askew, so the second pass leaves out the clearest.
  constexpr double kClearChange = 0.01;
  std::vector<double> changes;
  std::vector<Surprise> surprises(shared.size());
  for (int pass = 0; pass < 2; ++pass) {
    std::vector<WordId> anchors;
    for (WordId word = 0; word < shared.size(); ++word) {
      if (surprises[word].q_value > kClearChange) anchors.push_back(word);
    }
    if (anchors.size() < first.directions.columns()) break;
    changes = AlignedDistances(second.directions.view(), first.directions.view(), anchors, threads);
    surprises = JudgeChanges(changes, noise, ranks);
  }

  const auto is_changed = [&](const Surprise& surprise) { return surprise.q_value < options.fdr; };
  Change result{
      .runs = runs.size(),
      .against_runs = against.size(),
      .shared_words = shared.size(),
      .left_out = shared.left_out(),
      .fdr = options.fdr,
      .changed_words = static_cast<std::size_t>(std::ranges::count_if(surprises, is_changed)),
      .median_change = Median(changes),
      .median_noise = Median(noise)};
  if (!same_lines &&
      result.median_change > kWidespreadChange * result.median_noise + kLeastDistance) {
    Say(fmt::format(
        "warning: the median word's change is {:.2g} and its noise only {:.2g}, so the groups "
        "differ throughout, or their runs were not resampled. Only words that moved more than most "
        "are called changed.",
        result.median_change, result.median_noise));
  }

  std::ranges::stable_sort(listed, std::greater(),
                           [&](WordId word) { return surprises[word].score; });
  listed.resize(options.Listed(listed.size()));
  const auto nearest_in = [&](const RunGroup& group) {
    return NearestWords(group.directions.view(), listed, options.neighbors, threads);
  };
  const std::array nearest = {nearest_in(first), nearest_in(second)};
  for (std::size_t i = 0; i < listed.size(); ++i) {
    const WordId word = listed[i];
    result.words.push_back({.word = std::string(shared.word(word)),
                            .count = first.counts[word],
                            .against_count = second.counts[word],
                            .change = changes[word],
                            .noise = noise[word],
                            .expected = surprises[word].expected,
                            .score = surprises[word].score,
                            .q_value = surprises[word].q_value,
                            .changed = is_changed(surprises[word]),
                            .neighbors = Spelt(nearest[0][i], shared),
                            .against_neighbors = Spelt(nearest[1][i], shared)});
  }
  return result;
}

}  // namespace wordshard
