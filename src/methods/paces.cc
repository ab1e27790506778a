#include "wordshard/methods/paces.h"

#include <algorithm>
#include <cmath>

namespace wordshard {
namespace {

// A row with this many uses in a run, at window 5, has pace 1.
constexpr double kWordUses = 1000;
constexpr double kNgramUses = 10000;
constexpr double kRareWordUses = 300;
constexpr double kOutputUses = 6000;
constexpr float kFastestPace = 4;
constexpr double kPositionExponent = 0.4;

float PaceOf(double uses_per_epoch, double uses_at_pace_1, const MethodOptions& options) {
  // A wider window gives each use more pairs.
  const double uses = uses_per_epoch * options.common.epochs * (options.common.window + 1) / 6;
  const float pace = std::pow(static_cast<float>(uses_at_pace_1 / std::max(uses, 1.0)),
                              static_cast<float>(options.Of<PredictionOptions>().rate_exponent));
  return std::min(pace, kFastestPace);
}

}  // namespace

std::vector<float> InputUses(const InputLists& lists, std::span<const float> kept_counts,
                             std::size_t rows) {
  std::vector<float> uses(rows);
  // From the rarest, whose counts a large sum would round away.
  for (auto word = static_cast<WordId>(kept_counts.size()); word-- > 0;) {
    for (const InputRow input : lists[word]) uses[input.row] += kept_counts[word];
  }
  return uses;
}

std::vector<float> InputPaces(std::span<const float> uses, std::size_t words,
                              const MethodOptions& options) {
  const bool subwords = uses.size() > words;
  const auto own_rate = static_cast<float>(subwords ? options.Of<NgramOptions>().own_row_rate : 1);
  std::vector<float> paces(uses.size());
  for (std::size_t row = 0; row < uses.size(); ++row) {
    paces[row] = PaceOf(uses[row], subwords ? kNgramUses : kWordUses, options);
    if (row < words) paces[row] *= own_rate;
  }
  return paces;
}

float PositionPace(double windows, const MethodOptions& options) {
  // A reference preset's one rate would be far too high for rows that are in every window.
  const double uses = std::max(windows * options.common.epochs, kWordUses);
  return static_cast<float>(options.Of<PositionOptions>().position_rate *
                            std::pow(kWordUses / uses, kPositionExponent));
}

float SayInNgrams(double word_uses, const MethodOptions& options) {
  return std::min(1.0F, PaceOf(word_uses, kRareWordUses, options));
}

double MostWindowsAtOnce(const InputLists& lists, std::span<const float> kept_counts,
                         std::span<const float> uses, double rate) {
  constexpr double kMostRateOfOthers = 0.0125;  // The sum over a batch, on an input row of it.
  double positions = 0;
  double rows = 0;
  double meetings = 0;
  for (WordId word = 0; word < kept_counts.size(); ++word) {
    const double kept = kept_counts[word];
    positions += kept;
    rows += kept * static_cast<double>(lists[word].size());
    for (const auto [row, pace] : lists[word]) meetings += kept * pace * uses[row];
  }
  return kMostRateOfOthers * positions * rows / std::max(rate * meetings, 1e-9);
}

std::vector<OutputRule> OutputRules(std::span<const Labels> labels, const MethodOptions& options) {
  std::vector<OutputRule> rules(labels.size());
  for (std::size_t row = 0; row < labels.size(); ++row) {
    const auto [positive, negative] = labels[row];
    rules[row].pace = PaceOf(positive + negative, kOutputUses, options);
    if (options.Of<PredictionOptions>().output_bias == PredictionOptions::Bias::kNone) continue;
    // Half a use more of each keeps it finite for a row that only one label reaches.
    rules[row].bias = static_cast<float>(std::log((positive + 0.5) / (negative + 0.5)));
  }
  return rules;
}

double LossOfBiases(std::span<const Labels> labels, std::span<const OutputRule> rules) {
  double loss = 0;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    const double odds = std::exp(rules[row].bias);
    loss += labels[row].positive * std::log1p(1 / odds) + labels[row].negative * std::log1p(odds);
  }
  return loss;
}

}  // namespace wordshard
