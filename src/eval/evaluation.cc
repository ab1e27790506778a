// Running an evaluation, and its results as data: JSON and HDF5.
#include "wordshard/eval/evaluation.h"

#include "wordshard/base/error.h"
#include "wordshard/base/json.h"

namespace wordshard {
namespace {

using Part = AnalogyResult::Part;

Setting Whole(std::size_t count) { return static_cast<std::int64_t>(count); }

Settings Figures(const SimilarityResult& result) {
  return {{"name", result.name},          {"spearman", result.spearman},
          {"pearson", result.pearson},    {"used", Whole(result.cosines.size())},
          {"total", Whole(result.total)}, {"case_misses", Whole(result.case_misses)}};
}

Settings Figures(const AnalogyTally& tally) {
  return {{"name", tally.name},
          {"correct", Whole(tally.correct())},
          {"accuracy", tally.accuracy()},
          {"used", Whole(tally.used())},
          {"total", Whole(tally.total)}};
}

Settings Figures(const AnalogyResult& result) {
  Settings figures = Figures(result.Pooled(Part::kAll));
  figures["name"] = result.name;
  figures["macro"] = result.Macro(Part::kAll);
  figures["case_misses"] = Whole(result.case_misses);
  for (const Part part : {Part::kSemantic, Part::kSyntactic}) {
    const AnalogyTally pooled = result.Pooled(part);
    figures[pooled.name] = pooled.accuracy();
    figures[pooled.name + "_macro"] = result.Macro(part);
  }
  return figures;
}

Settings Figures(const SynonymResult& result) {
  const SynonymResult::Scores scores = result.Score();
  return {{"name", result.name},
          {"hits", Whole(scores.hits)},
          {"pairs", Whole(scores.pairs)},
          {"recall", scores.recall},
          {"average_rank", scores.average_rank},
          {"average_rank_with_hit", scores.average_rank_with_hit},
          {"average_rank_hits_only", scores.average_rank_hits_only},
          {"used", Whole(result.targets.size())},
          {"total", Whole(result.total)}};
}

Settings Conditions(const Evaluation& evaluation) {
  Settings conditions = SettingsOf(evaluation.options);
  conditions.erase("show_hits");
  conditions["candidates"] = Whole(evaluation.candidates);
  return conditions;
}

Json HitsAsJson(const SynonymResult& result) {
  Json by_target = Json::object();
  for (const auto& [gold, found_at] : result.targets) {
    Json& places = by_target[gold.target] = Json::object();
    for (std::size_t i = 0; i < found_at.size(); ++i) {
      if (found_at[i] > 0) places[gold.partners[i]] = found_at[i];
    }
  }
  return by_target;
}

template <class Result>
Json ListOf(const std::vector<Result>& results) {
  Json list = Json::array();
  for (const Result& result : results) list.push_back(ToJson(Figures(result)));
  return list;
}

// Groups are numbered, since a set's name may hold any character.
template <class Result>
void WriteGroups(Hdf5File& file, const std::string& parent, const std::vector<Result>& results) {
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::string group = parent + '/' + std::to_string(i);
    file.WriteAttributes(Figures(results[i]), group);
    if constexpr (std::is_same_v<Result, AnalogyResult>)
      WriteGroups(file, group, results[i].sections);
  }
}

}  // namespace

Lexicon EvalOptions::LexiconOf(Model model, const std::string& name) const {
  if (subwords && !model.subwords) {
    throw Error("--subwords cannot be used, since '{}' has no n-grams.", name);
  }
  return {std::move(model), case_rule};
}

Evaluation Evaluation::Run(const Lexicon& lexicon, const TestSets& sets, const EvalOptions& options,
                           int threads) {
  Evaluation evaluation{options, lexicon.vectors().rows()};
  for (const SimilaritySet& set : sets.similarity) {
    evaluation.similarity.push_back(ScoreSimilarity(lexicon, set));
  }
  for (const AnalogySet& set : sets.analogy) {
    evaluation.analogy.push_back(ScoreAnalogies(lexicon, set, options.analogy_rule, threads));
  }
  for (const SimilaritySet& set : sets.synonyms) {
    evaluation.synonyms.push_back(FindSynonyms(lexicon, set, options.top, threads));
  }
  return evaluation;
}

std::string Evaluation::Json() const {
  auto json = ToJson(Conditions(*this));
  json["similarity"] = ListOf(similarity);
  json["analogy"] = ListOf(analogy);
  for (std::size_t i = 0; i < analogy.size(); ++i) {
    json["analogy"][i]["sections"] = ListOf(analogy[i].sections);
  }
  json["synonyms"] = ListOf(synonyms);
  for (std::size_t i = 0; options.show_hits && i < synonyms.size(); ++i) {
    json["synonyms"][i]["found"] = HitsAsJson(synonyms[i]);
  }
  if (!synonyms.empty()) json["synonyms_total"] = ToJson(Figures(SynonymResult::Pooled(synonyms)));
  return JsonText(json);
}

void Evaluation::Write(Hdf5File& file) const {
  Settings attributes = Conditions(*this);
  attributes["json"] = Json();
  attributes["text"] = Text();
  file.WriteAttributes(attributes, "evaluation");
  WriteGroups(file, "evaluation/similarity", similarity);
  WriteGroups(file, "evaluation/analogy", analogy);
  WriteGroups(file, "evaluation/synonyms", synonyms);
}

}  // namespace wordshard
