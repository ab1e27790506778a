// No score is defined here but the means over sets. The others are those of eval/, on samples.
#include "wordshard/study/measures.h"

#include <cmath>
#include <set>

#include "study/bootstrap.h"
#include "wordshard/base/parallel.h"
#include "wordshard/eval/correlation.h"

namespace wordshard {
namespace {

using Measures = std::vector<Measure>;
using enum Measure::Role;

// `score` gives the same measures for each sample, each with one value.
void AddSampled(Measures& all, int threads, const std::function<Measures(std::size_t)>& score) {
  Measures measures = score(0);
  for (Measure& measure : measures) measure.values.resize(1 + kBootstrapSamples);
  ParallelFor(threads, kBootstrapSamples, [&](std::size_t i, int /*thread*/) {
    const Measures sample = score(1 + i);
    for (std::size_t m = 0; m < sample.size(); ++m) measures[m].values[1 + i] = sample[m].values[0];
  });
  all.insert(all.end(), measures.begin(), measures.end());
}

// Over the sets whose score is defined.
double WeightedMean(std::span<const Measure> sets, std::span<const double> weights) {
  double sum = 0;
  double weight = 0;
  for (std::size_t i = 0; i < sets.size(); ++i) {
    if (std::isnan(sets[i].values[0])) continue;
    sum += weights[i] * sets[i].values[0];
    weight += weights[i];
  }
  return weight > 0 ? sum / weight : std::nan("");
}

class SimilaritySampler {
 public:
  explicit SimilaritySampler(std::span<const SimilarityResult> sets)
      : sets_(sets), pairs_("pairs", KeysOf(sets)) {
    std::size_t item = 0;
    for (const SimilarityResult& set : sets) {
      double& weight = evidence_.emplace_back();
      for (std::size_t i = 0; i < set.ratings.size(); ++i) weight += 1.0 / pairs_.Sharers(item++);
    }
  }

  Measures operator()(std::size_t sample) const {
    const std::vector<int> times = pairs_.Draw(sample);
    Measures spearman;
    Measures pearson;
    auto drawn = times.begin();
    for (const SimilarityResult& set : sets_) {
      std::vector<double> ratings;
      std::vector<double> cosines;
      for (std::size_t i = 0; i < set.ratings.size(); ++i, ++drawn) {
        ratings.insert(ratings.end(), *drawn, set.ratings[i]);
        cosines.insert(cosines.end(), *drawn, set.cosines[i]);
      }
      const auto measure = [&](const char* metric, double correlation) {
        return Measure{.task = "similarity",
                       .dataset = set.name,
                       .metric = metric,
                       .used = set.ratings.size(),
                       .total = set.total,
                       .units = set.ratings.size(),
                       .values = {100 * correlation}};
      };
      spearman.push_back(measure("Spearman", Spearman(ratings, cosines)));
      pearson.push_back(measure("Pearson", Pearson(ratings, cosines)));
    }
    AddMeans(spearman, kPaper, kHeadline);
    AddMeans(pearson, kDetail, kDetail);
    spearman.insert(spearman.end(), pearson.begin(), pearson.end());
    return spearman;
  }

 private:
  static std::vector<std::uint64_t> KeysOf(std::span<const SimilarityResult> sets) {
    std::vector<std::uint64_t> keys;
    for (const auto& set : sets)
      keys.insert(keys.end(), set.pair_keys.begin(), set.pair_keys.end());
    return keys;
  }

  void AddMeans(Measures& sets, Measure::Role of_plain, Measure::Role of_weighted) const {
    const auto mean = [&](const char* name, Measure::Role role, std::span<const double> weights) {
      Measure measure{.task = "similarity",
                      .dataset = name,
                      .metric = sets[0].metric,
                      .role = role,
                      .units = pairs_.units(),
                      .values = {WeightedMean(sets, weights)}};
      for (const Measure& set : sets) {
        measure.used += set.used;
        measure.total += set.total;
      }
      return measure;
    };
    sets.insert(sets.end(), {mean("mean", of_plain, std::vector(sets.size(), 1.0)),
                             mean("weighted mean", of_weighted, evidence_)});
  }

  std::span<const SimilarityResult> sets_;
  Bootstrap pairs_;
  std::vector<double> evidence_;  // A set's covered pairs, each divided among those that have it.
};

// Questions with one answer stand or fall together, so they are drawn together.
class AnalogySampler {
 public:
  explicit AnalogySampler(const AnalogyResult& set) : set_(set) {
    for (const AnalogyTally& section : set.sections) {
      answers_.emplace_back(
          fmt::format("{}/{}", set.name, answers_.size()),
          std::vector<std::uint64_t>(section.expected.begin(), section.expected.end()));
    }
  }

  Measures operator()(std::size_t sample) const {
    AnalogyResult drawn;
    Measures measures;
    const auto add = [&](const std::string& part, const char* metric, const AnalogyTally& tally,
                         std::size_t units, double accuracy) {
      measures.push_back({.task = "analogy",
                          .dataset = set_.name,
                          .part = part,
                          .metric = metric,
                          .used = tally.used(),
                          .total = tally.total,
                          .units = units,
                          .values = {100 * accuracy}});
    };
    std::size_t units = 0;
    std::size_t syntactic_units = 0;
    for (std::size_t s = 0; s < set_.sections.size(); ++s) {
      const AnalogyTally& section = set_.sections[s];
      AnalogyTally& tally = drawn.sections.emplace_back(AnalogyTally{section.name, section.total});
      const std::vector<int> times = answers_[s].Draw(sample);
      for (std::size_t i = 0; i < times.size(); ++i) {
        for (int n = 0; n < times[i]; ++n) tally.answers.push_back(section.answers[i]);
      }
      add(section.name, "% right", tally, answers_[s].units(), tally.accuracy());
      units += answers_[s].units();
      syntactic_units += section.syntactic() ? answers_[s].units() : 0;
    }
    using enum AnalogyResult::Part;
    for (const auto& [part, its_units] : {std::pair(kSemantic, units - syntactic_units),
                                          {kSyntactic, syntactic_units},
                                          {kAll, units}}) {
      const AnalogyTally pooled = drawn.Pooled(part);
      if (pooled.total == 0) continue;
      const std::string name = part == kAll ? "" : pooled.name;
      add(name, "% right, micro", pooled, its_units, pooled.accuracy());
      if (part == kAll) measures.back().role = kHeadline;
      add(name, "% right, macro", pooled, its_units, drawn.Macro(part));
    }
    return measures;
  }

 private:
  const AnalogyResult& set_;
  std::vector<Bootstrap> answers_;  // By section.
};

// A target is drawn for all the sets that have it at once.
class SynonymSampler {
 public:
  explicit SynonymSampler(std::span<const SynonymResult> sets)
      : sets_(WithTotals(sets)), targets_("targets", KeysOf(sets_)) {}

  Measures operator()(std::size_t sample) const {
    const std::vector<int> times = targets_.Draw(sample);
    Measures measures;
    auto drawn = times.begin();
    for (const SynonymResult& set : sets_) {
      SynonymResult result{.top = set.top};
      for (const SynonymTarget& target : set.targets) {
        result.targets.insert(result.targets.end(), *drawn++, {.found_at = target.found_at});
      }
      const SynonymResult::Scores scores = result.Score();
      const auto add = [&](const std::string& metric, double value, Measure::Role role = kDetail) {
        measures.push_back({.task = "synonyms",
                            .dataset = set.name,
                            .metric = metric,
                            .role = role,
                            .lower_is_better = metric.starts_with("average rank"),
                            .used = set.targets.size(),
                            .total = set.total,
                            .units = std::min(set.targets.size(), targets_.units()),
                            .values = {value}});
      };
      const bool distinct = &set == &sets_.back();
      const Measure::Role role = &set == &sets_[sets_.size() - 2] ? kPaper : kDetail;
      add("hits", static_cast<double>(scores.hits), distinct ? kHeadline : role);
      add("% recall", 100 * scores.recall);
      if (distinct) continue;  // Its partners have lost their places.
      add("average rank", scores.average_rank, role);
      add("average rank, targets with a hit", scores.average_rank_with_hit);
      add("average rank, hits only", scores.average_rank_hits_only, role);
    }
    return measures;
  }

 private:
  // The sets, then all their pairs, and then those with each pair once.
  static std::vector<SynonymResult> WithTotals(std::span<const SynonymResult> sets) {
    const SynonymResult total = SynonymResult::Pooled(sets);
    SynonymResult distinct = total;
    distinct.name = "distinct pairs";
    std::set<std::pair<std::string, std::string>> seen;
    for (SynonymTarget& target : distinct.targets) {
      const std::vector<std::size_t> places = std::exchange(target.found_at, {});
      for (std::size_t i = 0; i < places.size(); ++i) {
        if (seen.emplace(target.gold.target, target.gold.partners[i]).second) {
          target.found_at.push_back(places[i]);
        }
      }
    }
    std::vector<SynonymResult> all(sets.begin(), sets.end());
    all.insert(all.end(), {total, distinct});
    return all;
  }

  static std::vector<std::uint64_t> KeysOf(std::span<const SynonymResult> sets) {
    std::vector<std::uint64_t> keys;
    for (const SynonymResult& set : sets) {
      for (const SynonymTarget& target : set.targets)
        keys.push_back(StableHash(target.gold.target));
    }
    return keys;
  }

  std::vector<SynonymResult> sets_;
  Bootstrap targets_;
};

}  // namespace

std::vector<Measure> MeasuresOf(const Evaluation& evaluation, int threads) {
  Measures measures;
  if (!evaluation.similarity.empty()) {
    AddSampled(measures, threads, SimilaritySampler(evaluation.similarity));
  }
  for (const AnalogyResult& set : evaluation.analogy) {
    AddSampled(measures, threads, AnalogySampler(set));
  }
  if (!evaluation.synonyms.empty()) {
    AddSampled(measures, threads, SynonymSampler(evaluation.synonyms));
  }
  return measures;
}

}  // namespace wordshard
