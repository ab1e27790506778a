#include "compare/empirical_null.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "compare/run_group.h"
#include "compare/small_matrices.h"

namespace wordshard {
namespace {

// Words beyond this many standard deviations do not shape the null.
constexpr double kOutlier = 3;
// For a standard normal: the median of |z|, and the mean of |z| below kOutlier.
constexpr double kMedianDeviation = 0.6745;
constexpr double kMeanDeviation = 0.7912;
// Keeps a change of a few percent from counting where the runs agree almost exactly.
constexpr double kLeastSpread = 0.05;
constexpr int kRefits = 6;

using Terms = std::array<double, 5>;
// The spread, which is harder to estimate, does without the last term.
constexpr std::size_t kTermsOfSpread = 4;

std::vector<double> Logarithms(std::span<const double> values, double offset) {
  std::vector<double> logarithms;
  for (const double value : values) logarithms.push_back(std::log(value + offset));
  return logarithms;
}

std::vector<Terms> TermsOf(std::span<const double> log_noise, std::span<const double> ranks) {
  // Without the offset, the few most frequent words would each bend the curve to themselves.
  const std::vector<double> log_ranks = Logarithms(ranks, 0.02 * std::ranges::max(ranks));
  const double middle_noise = Median({log_noise.begin(), log_noise.end()});
  const double middle_rank = Median(log_ranks);
  std::vector<Terms> terms;
  for (std::size_t word = 0; word < ranks.size(); ++word) {
    const double noise = log_noise[word] - middle_noise;
    const double rank = log_ranks[word] - middle_rank;
    terms.push_back({1, noise, rank, rank * rank, noise * rank});
  }
  return terms;
}

// Least squares on the first `used` terms of the `typical` words. Returns the fit for every word.
std::vector<double> Fit(std::span<const Terms> terms, std::size_t used,
                        std::span<const double> values, std::span<const std::size_t> typical) {
  SquareMatrix moments(used);
  std::vector<double> right(used);
  for (const std::size_t word : typical) {
    for (std::size_t i = 0; i < used; ++i) {
      right[i] += terms[word][i] * values[word];
      for (std::size_t j = 0; j < used; ++j) moments.at(i, j) += terms[word][i] * terms[word][j];
    }
  }
  const std::vector<double> weights = Solve(moments, right);
  std::vector<double> fitted;
  for (const Terms& own : terms) {
    fitted.push_back(std::inner_product(weights.begin(), weights.end(), own.begin(), 0.0));
  }
  return fitted;
}

std::vector<double> Distances(std::span<const double> a, std::span<const double> b) {
  std::vector<double> distances(a.size());
  std::ranges::transform(a, b, distances.begin(),
                         [](double x, double y) { return std::abs(x - y); });
  return distances;
}

// Benjamini and Hochberg's, from one-sided p-values.
void SetQValues(std::span<Surprise> surprises) {
  std::vector<Surprise*> order;
  for (Surprise& surprise : surprises) order.push_back(&surprise);
  std::ranges::sort(order, std::greater(), &Surprise::score);
  double least = 1;
  for (std::size_t place = order.size(); place > 0; --place) {
    const double p_value = std::erfc(order[place - 1]->score / std::numbers::sqrt2) / 2;
    least =
        std::min(least, p_value * static_cast<double>(order.size()) / static_cast<double>(place));
    order[place - 1]->q_value = least;
  }
}

}  // namespace

std::vector<Surprise> JudgeChanges(std::span<const double> changes, std::span<const double> noise,
                                   std::span<const double> ranks) {
  const std::size_t words = changes.size();
  const std::vector<double> observed = Logarithms(changes, kLeastDistance);
  std::vector<double> centres = Logarithms(noise, kLeastDistance);
  const std::vector<Terms> terms = TermsOf(centres, ranks);

  // Medians give a start that the changed words cannot pull: change in proportion to noise.
  std::vector<double> ratios(words);
  std::ranges::transform(observed, centres, ratios.begin(), std::minus());
  const double ratio = Median(ratios);
  for (double& centre : centres) centre += ratio;
  std::vector<double> deviations = Distances(observed, centres);
  std::vector<double> spreads(words, std::max(Median(deviations) / kMedianDeviation, kLeastSpread));

  for (int refit = 0; refit < kRefits; ++refit) {
    std::vector<std::size_t> typical;
    for (std::size_t word = 0; word < words; ++word) {
      if (deviations[word] < kOutlier * spreads[word]) typical.push_back(word);
    }
    centres = Fit(terms, Terms().size(), observed, typical);
    deviations = Distances(observed, centres);
    spreads = Fit(terms, kTermsOfSpread, deviations, typical);
    const double least = Median(spreads) / 2;  // A fitted curve may fall to zero at its ends.
    for (double& spread : spreads) {
      spread = std::max(std::max(spread, least) / kMeanDeviation, kLeastSpread);
    }
  }

  std::vector<Surprise> surprises;
  for (std::size_t word = 0; word < words; ++word) {
    surprises.push_back({.expected = std::exp(centres[word]),
                         .score = (observed[word] - centres[word]) / spreads[word]});
  }
  SetQValues(surprises);
  return surprises;
}

}  // namespace wordshard
