#include "wordshard/eval/association.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

#include "wordshard/base/error.h"
#include "wordshard/base/json.h"
#include "wordshard/base/progress.h"
#include "wordshard/base/random.h"
#include "wordshard/base/strings.h"

namespace wordshard {
namespace {

// Up to this many splits are all tried. Otherwise so many are drawn.
constexpr int kSplits = 200'000;
// Associations that differ by less than this differ only by rounding.
constexpr double kLeastDeviation = 1e-7;
constexpr std::array kRoles = {"X", "Y", "A", "B"};

double Sum(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

double Mean(std::span<const double> values) {
  return Sum(values) / static_cast<double>(values.size());
}

double SampleDeviation(std::span<const double> values) {
  const double mean = Mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

bool FewSplits(std::size_t targets, std::size_t in_first) {
  double splits = 1;
  for (std::size_t i = 0; i < in_first; ++i) {
    splits *= static_cast<double>(targets - i) / static_cast<double>(in_first - i);
  }
  return std::round(splits) <= kSplits;
}

// The share of splits whose first part sums to as much as the given one's, or more.
double PValue(std::vector<double> scores, std::size_t in_first) {
  const std::span first = std::span(scores).first(in_first);
  const double observed = Sum(first) - 1e-12;  // The order of a sum must not break a tie.
  double tried = 1;
  double as_great = 1;
  if (FewSplits(scores.size(), in_first)) {
    std::vector<double> chosen(scores.size());
    std::fill_n(chosen.begin(), in_first, 1);
    for (; std::ranges::prev_permutation(chosen).found; ++tried) {
      as_great += std::inner_product(chosen.begin(), chosen.end(), scores.begin(), 0.0) >= observed;
    }
  } else {
    for (Rng rng({StableHash("association")}); tried < kSplits; ++tried) {
      Shuffle(std::span(scores), rng);
      as_great += Sum(first) >= observed;
    }
  }
  return as_great / tried;
}

using KeptRows = std::array<std::vector<std::size_t>, 4>;

// For X's words and then Y's: the mean cosine with A's words, less that with B's.
std::vector<double> TargetScores(const std::array<Matrix, 4>& vectors, const KeptRows& kept) {
  std::vector<double> axis(vectors[0].columns());
  for (const std::size_t list : {2, 3}) {
    const double weight = (list == 2 ? 1 : -1) / static_cast<double>(kept[list].size());
    for (const std::size_t row : kept[list]) {
      std::ranges::transform(axis, vectors[list].row(row), axis.begin(),
                             [&](double sum, float value) { return sum + weight * value; });
    }
  }
  std::vector<double> scores;
  for (const std::size_t list : {0, 1}) {
    for (const std::size_t row : kept[list]) {
      scores.push_back(
          std::inner_product(axis.begin(), axis.end(), vectors[list].row(row).begin(), 0.0));
    }
  }
  return scores;
}

// The spread of bootstrap runs is the standard error itself, which more runs do not shrink.
std::array<double, 2> IntervalOf(std::span<const double> effects) {
  if (effects.size() < 2) return {NAN, NAN};
  const auto runs = static_cast<double>(effects.size());
  const double reach = boost::math::quantile(boost::math::students_t(runs - 1), 0.975) *
                       SampleDeviation(effects) * std::sqrt(1 + 1 / runs);
  return {Mean(effects) - reach, Mean(effects) + reach};
}

Json JsonOf(AssociationScore score) {
  return {{"effect_size", score.effect_size}, {"p_value", score.p_value}};
}

}  // namespace

AssociationTest::AssociationTest(AssociationLists lists) : lists_(std::move(lists)) {
  const auto is_headed = [&](const NamedWords& list) {
    return list.words.size() > 1 && list.words[0] == lists_[0].words[0];
  };
  if (!std::ranges::all_of(lists_, is_headed)) return;
  Say(fmt::format("All four lists start with '{}', which is taken for their header.",
                  lists_[0].words[0]));
  for (NamedWords& list : lists_) list.words.erase(list.words.begin());
}

void AssociationTest::Add(const Lexicon& lexicon) {
  auto& vectors = vectors_.emplace_back();
  for (std::size_t list = 0; list < lists_.size(); ++list) {
    const std::vector<std::string>& words = lists_[list].words;
    if (words.empty()) throw Error("'{}' lists no words.", lists_[list].name);
    vectors[list] = Matrix(words.size(), lexicon.model().dim());
    for (std::size_t i = 0; i < words.size(); ++i) lexicon.Lookup(words[i], vectors[list].row(i));
  }
  const std::string checksum = lexicon.model().setting("corpus_checksum");
  if (!checksum.empty()) checksums_.push_back(checksum);
}

Association AssociationTest::Result() const {
  Association result;
  KeptRows kept;
  for (std::size_t list = 0; list < lists_.size(); ++list) {
    const auto& [name, words] = lists_[list];
    result.used[list].name = name;
    for (std::size_t row = 0; row < words.size(); ++row) {
      const auto lacks_it = [&](const std::array<Matrix, 4>& run) {
        return std::ranges::all_of(run[list].row(row), [](float value) { return value == 0; });
      };
      // "Rose" after "rose" is a repeat too, where case is folded.
      const auto repeats = [&](std::size_t earlier) {
        return std::ranges::equal(vectors_[0][list].row(earlier), vectors_[0][list].row(row));
      };
      if (std::ranges::any_of(vectors_, lacks_it)) {
        result.missing[list].push_back(words[row]);
      } else if (std::ranges::none_of(kept[list], repeats)) {
        kept[list].push_back(row);
        result.used[list].words.push_back(words[row]);
      }
    }
    if (kept[list].empty()) {
      throw Error("none of the {} words of '{}' is in {}.", words.size(), name,
                  vectors_.size() > 1 ? "every model" : "the model");
    }
  }

  const std::size_t in_first = kept[0].size();
  std::vector<double> totals(in_first + kept[1].size());
  std::vector<double> effects;
  for (const auto& run : vectors_) {
    const std::vector<double> scores = TargetScores(run, kept);
    const std::span all(scores);
    const double deviation = SampleDeviation(all);
    if (deviation < kLeastDeviation) {
      throw Error(
          "every target has the same association, so there is no effect size. Give '{}' other "
          "words than '{}', and '{}' other words than '{}'.",
          lists_[0].name, lists_[1].name, lists_[2].name, lists_[3].name);
    }
    effects.push_back((Mean(all.first(in_first)) - Mean(all.subspan(in_first))) / deviation);
    result.runs.push_back({effects.back(), PValue(scores, in_first)});
    std::ranges::transform(totals, scores, totals.begin(), std::plus());
  }
  result.overall = {Mean(effects), PValue(totals, in_first)};
  result.exact = FewSplits(totals.size(), in_first);
  result.interval = IntervalOf(effects);
  if (std::ranges::any_of(checksums_,
                          [&](auto& sum) { return std::ranges::count(checksums_, sum) > 1; })) {
    Say("warning: some runs were trained on the very same lines, so the interval is too narrow. "
        "Train each run with --resample and its own --seed.");
  }
  return result;
}

std::string Association::Text() const {
  std::string text = "Association (WEAT) of X with A, and of Y with B\n";
  for (std::size_t list = 0; list < used.size(); ++list) {
    // Showing the words gives away a title or a header that was read as one.
    text +=
        fmt::format("  {} ({}): {}\n", kRoles[list], used[list].name, Join(used[list].words, " "));
    if (!missing[list].empty()) text += fmt::format("    Missing: {}\n", Join(missing[list], " "));
  }
  text += fmt::format("  Effect size {:.2f}", overall.effect_size);
  if (runs.size() > 1) {
    text += fmt::format(", with a 95% interval of {:.2f} to {:.2f} over {} runs", interval[0],
                        interval[1], runs.size());
  }
  return text + fmt::format("\n  One-sided p = {:.2g}, from {} splits of the targets\n",
                            overall.p_value, exact ? "all" : fmt::format("{} random", kSplits));
}

std::string Association::Json() const {
  auto json = JsonOf(overall);
  json["exact"] = exact;
  json["interval"] = nullptr;
  if (runs.size() > 1) json["interval"] = interval;
  for (const AssociationScore score : runs) json["runs"].push_back(JsonOf(score));
  for (std::size_t list = 0; list < used.size(); ++list) {
    json[list < 2 ? "targets" : "attributes"].push_back(
        {{"name", used[list].name}, {"used", used[list].words}, {"missing", missing[list]}});
  }
  return JsonText(json);
}

}  // namespace wordshard
