#include "wordshard/eval/synonyms.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

double Ratio(std::size_t count, double sum) {
  return count > 0 ? sum / static_cast<double>(count) : std::nan("");
}

}  // namespace

std::vector<GoldList> GoldLists(const SimilaritySet& set) {
  struct Partner {
    std::string word;
    double sum = 0;
    std::size_t count = 0;
  };
  WordTable targets;
  std::vector<std::vector<Partner>> partners;
  std::map<std::pair<WordId, std::string>, std::size_t> places;
  for (const RatedPair& pair : set.pairs) {
    const std::string first = Spell(pair.first, {.lowercase = true});
    const std::string second = Spell(pair.second, {.lowercase = true});
    if (first == second) continue;
    const WordId target = targets.Intern(first);
    partners.resize(targets.size());
    const auto [place, is_new] = places.try_emplace({target, second}, partners[target].size());
    if (is_new) partners[target].push_back({second});
    partners[target][place->second].sum += pair.score;
    ++partners[target][place->second].count;
  }
  std::vector<GoldList> lists;
  for (WordId target = 0; target < targets.size(); ++target) {
    std::ranges::stable_sort(partners[target], std::greater(), [](const Partner& partner) {
      return Ratio(partner.count, partner.sum);
    });
    GoldList& list = lists.emplace_back(GoldList{std::string(targets[target])});
    for (const Partner& partner : partners[target]) list.partners.push_back(partner.word);
  }
  return lists;
}

SynonymResult::Scores SynonymResult::Score() const {
  Scores scores;
  double means = 0;
  double means_with_hit = 0;
  double hit_differences = 0;
  std::size_t targets_with_hit = 0;
  for (const SynonymTarget& target : targets) {
    const std::size_t hits_before = scores.hits;
    double differences = 0;
    for (std::size_t i = 0; i < target.found_at.size(); ++i) {
      if (target.found_at[i] == 0) {
        differences += static_cast<double>(top);
        continue;
      }
      const double difference =
          std::abs(static_cast<double>(target.found_at[i]) - static_cast<double>(i + 1));
      differences += difference;
      hit_differences += difference;
      ++scores.hits;
    }
    scores.pairs += target.found_at.size();
    means += Ratio(target.found_at.size(), differences);
    if (scores.hits == hits_before) continue;
    means_with_hit += Ratio(target.found_at.size(), differences);
    ++targets_with_hit;
  }
  scores.recall = Ratio(scores.pairs, static_cast<double>(scores.hits));
  scores.average_rank = Ratio(targets.size(), means);
  scores.average_rank_with_hit = Ratio(targets_with_hit, means_with_hit);
  scores.average_rank_hits_only = Ratio(scores.hits, hit_differences);
  return scores;
}

SynonymResult SynonymResult::Pooled(std::span<const SynonymResult> results) {
  SynonymResult pooled{"total"};
  for (const SynonymResult& result : results) {
    pooled.top = result.top;
    pooled.total += result.total;
    pooled.targets.insert(pooled.targets.end(), result.targets.begin(), result.targets.end());
  }
  return pooled;
}

SynonymResult FindSynonyms(const Lexicon& lexicon, const SimilaritySet& set, std::size_t top,
                           int threads) {
  std::vector<GoldList> lists = GoldLists(set);
  SynonymResult result{set.name, top, lists.size()};
  Matrix queries(lists.size(), lexicon.model().dim());
  std::vector<std::optional<WordId>> rows;
  for (GoldList& list : lists) {
    if (!lexicon.Lookup(list.target, queries.row(rows.size()))) continue;
    rows.push_back(lexicon.Find(list.target));
    result.targets.push_back({std::move(list)});
  }
  const auto nearest = lexicon.Nearest(queries.view().Slice(0, rows.size()), rows, top, threads);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const std::string& partner : result.targets[i].gold.partners) {
      const auto row = lexicon.Find(partner);
      const auto found = std::ranges::find_if(
          nearest[i], [&](Neighbor neighbor) { return lexicon.Canonical(neighbor.row) == row; });
      result.targets[i].found_at.push_back(
          found == nearest[i].end() ? 0 : found - nearest[i].begin() + 1);
    }
  }
  return result;
}

}  // namespace wordshard
