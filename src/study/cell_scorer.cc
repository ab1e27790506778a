#include "wordshard/study/cell_scorer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>

#include "study/common_words.h"
#include "wordshard/base/json.h"
#include "wordshard/base/progress.h"
#include "wordshard/base/strings.h"
#include "wordshard/base/version.h"
#include "wordshard/model/formats.h"
#include "wordshard/study/measures.h"
#include "wordshard/text/decoder.h"

namespace wordshard {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kScoresFormat = 2;  // A new one has every model scored again.
constexpr std::size_t kDefaultMapWords = 30;
constexpr std::array kReportedAttributes = {"seconds",   "cpu_seconds",  "peak_bytes",
                                            "cost_note", "warnings",     "threads",
                                            "ranks",     "side_by_side", "wordshard_version"};

Lexicon LoadLexicon(const std::string& path) {
  return {LoadModel(path, ModelParts::kVectors), CaseRule::kFold};
}

std::string FingerprintOf(const StudyTests& tests, const Vocabulary& vocabulary,
                          std::span<const std::string> map_words) {
  Settings parts = SettingsOf(tests.options);
  const auto text_of = [](const std::vector<SimilaritySet>& sets) {
    std::string text;
    for (const auto& [name, pairs] : sets) {
      text += name + '\n';
      for (const auto& [first, second, score] : pairs)
        text += fmt::format("{}\t{}\t{}\n", first, second, score);
    }
    return text;
  };
  std::string questions;
  for (const AnalogySet& set : tests.sets.analogy) {
    for (const AnalogySection& section : set.sections) {
      questions += set.name + '\t' + section.name + '\n';
      for (const auto& question : section.questions) questions += Join(question, "\t") + '\n';
    }
  }
  parts.insert({{"similarity", text_of(tests.sets.similarity)},
                {"synonyms", text_of(tests.sets.synonyms)},
                {"analogy", questions},
                {"map", Join(map_words, "\n")},
                {"words", Join(vocabulary.Words(), "\n")}});
  return Fingerprint(parts);
}

// Short, since the files hold thousands.
template <class Numbers>
Json Rounded(const Numbers& numbers) {
  Json list = Json::array();
  for (const double number : numbers) list.push_back(std::round(number * 1e5) / 1e5);
  return list;
}

Json JsonOf(std::span<const Measure> measures) {
  constexpr std::array kRoles = {"detail", "paper", "headline"};
  Json list = Json::array();
  for (const Measure& measure : measures) {
    list.push_back({{"task", measure.task},
                    {"dataset", measure.dataset},
                    {"part", measure.part},
                    {"metric", measure.metric},
                    {"role", kRoles.at(static_cast<std::size_t>(measure.role))},
                    {"lower_is_better", measure.lower_is_better},
                    {"used", measure.used},
                    {"total", measure.total},
                    {"units", measure.units},
                    {"values", Rounded(measure.values)}});
  }
  return list;
}

std::string CorpusOf(const StudyText& text) { return Join(text.paths, "\n"); }

// Of one corpus, or of all.
std::vector<std::size_t> TextsOf(const Grid& grid, const std::optional<std::string>& corpus = {}) {
  std::vector<std::size_t> numbers;
  for (std::size_t i = 0; i < grid.texts.size(); ++i) {
    if (!corpus || CorpusOf(grid.texts[i]) == *corpus) numbers.push_back(i);
  }
  return numbers;
}

// The text whose spelling the others follow: a lower-cased one, if there is one.
std::size_t LeadingText(const Grid& grid, std::span<const std::size_t> among) {
  const auto lowercased = [&](std::size_t i) { return grid.texts[i].options.rules.lowercase; };
  return *std::ranges::max_element(among, {}, lowercased);
}

CommonWords WordsOfTexts(const Grid& grid, std::span<const SavedText> texts,
                         std::span<const std::size_t> among) {
  const std::size_t leading = LeadingText(grid, among);
  CommonWords common(texts[leading].ReadVocabulary(), grid.texts[leading].options.rules.lowercase);
  for (const std::size_t i : among) {
    try {
      if (i != leading) common.KeepThoseOf(LexiconOf(texts[i].ReadVocabulary(), CaseRule::kFold));
    } catch (const Error& error) {
      throw Error("cannot score the models of '{}': {}", grid.texts[i].label, error.what());
    }
  }
  return common;
}

class Scorer {
 public:
  Scorer(const Grid& grid, const StudyFolder& folder, std::span<const SavedText> texts,
         const StudyTests& tests, int threads)
      : grid_(grid),
        folder_(folder),
        tests_(tests),
        threads_(threads),
        common_(WordsOfTexts(grid, texts, TextsOf(grid))) {
    for (const StudyText& text : grid.texts) {
      const std::string corpus = CorpusOf(text);
      if (of_corpus_.contains(corpus)) continue;
      of_corpus_.emplace(corpus, WordsOfTexts(grid, texts, TextsOf(grid, corpus)));
    }
    for (const StudyCell& cell : grid.cells) {
      if (cell.published()) {
        NarrowTo(cell.vectors);
      } else if (cell.recipe.options.common.resample) {
        NarrowToSampleOf(cell);
      }
    }
    ChooseMapWords(texts[LeadingText(grid, TextsOf(grid))]);
    fingerprint_ = FingerprintOf(tests, common_.words(), map_words_);
    for (const auto& [corpus, shared] : of_corpus_) {
      fingerprint_ += Fingerprint({{"words", Join(shared.words().Words(), "\n")}});
    }
  }

  [[nodiscard]] std::size_t words() const { return common_.words().size(); }

  // The entries in study.json of one model's seeds.
  [[nodiscard]] std::vector<Json> Describe(std::span<const StudyCell> seeds) const {
    std::vector<Json> entries;
    std::vector<NeighborLists> neighbors;
    for (const StudyCell& cell : seeds) {
      Settings settings = grid_.SettingsOfCell(cell);
      if (cell.published()) settings["vectors"] = fs::path(cell.vectors).filename().string();
      Json& entry = entries.emplace_back(
          ToJson({{"series", cell.series}, {"line", cell.line}, {"label", cell.label}}));
      entry["settings"] = ToJson(settings);
      try {
        const std::string scores = ScoresOf(cell);
        entry["scores"] = scores;
        entry.update(FactsOf(cell));
        const Json scored = Json::parse(std::ifstream(folder_.PathOf(scores)));
        neighbors.push_back(scored.at("neighbors").get<NeighborLists>());
      } catch (const std::exception& error) {
        Say(fmt::format("'{}' has no scores: {}", cell.Name(), Explain(error)));
        entry["failure"] = Explain(error);
      }
    }
    std::vector<Measure> stability;
    if (neighbors.size() > 1) stability = StabilityOf(neighbors, threads_);
    std::size_t run = 0;
    for (Json& entry : entries) {
      if (entry.contains("failure")) continue;
      entry["among_seeds"] = stability.empty() ? Json::array() : JsonOf({&stability[run++], 1});
    }
    return entries;
  }

 private:
  void NarrowTo(const std::string& published_path) {
    try {
      const Lexicon published = LoadLexicon(published_path);
      common_.KeepThoseOf(published);
      published_columns_[published_path] = published.model().dim();
    } catch (const std::exception& error) {
      unreadable_[published_path] = Explain(error);
    }
  }

  void NarrowToSampleOf(const StudyCell& cell) {
    const std::string path = folder_.ModelOf(cell);
    if (!fs::exists(path)) return;
    try {
      const Lexicon sampled = LexiconOf(Vocabulary::Read(Hdf5File::Open(path)), CaseRule::kFold);
      common_.KeepThoseOf(sampled);
      of_corpus_.at(CorpusOf(grid_.texts[cell.text])).KeepThoseOf(sampled);
    } catch (const std::exception& error) {
      unreadable_[path] = Explain(error);
    }
  }

  void ChooseMapWords(const SavedText& text) {
    const Lexicon known = LexiconOf(common_.words(), tests_.options.case_rule);
    const bool named = !tests_.map_words.empty();
    for (const std::string& word : named ? tests_.map_words : text.ReadContentWords()) {
      if (!named && map_words_.size() == kDefaultMapWords) break;
      if (known.Find(word)) {
        map_words_.push_back(word);
      } else if (named) {
        Say(fmt::format("the map leaves out '{}', which has no vector", word));
      }
    }
  }

  // Among the few words that unlike corpora share, any two runs would have the same neighbours.
  [[nodiscard]] NeighborLists NeighborsOf(const StudyCell& cell, const Lexicon& whole) const {
    if (cell.published()) return {};
    const CommonWords& shared = of_corpus_.at(CorpusOf(grid_.texts[cell.text]));
    return NeighborsForStability({shared.Restrict(whole), tests_.options.case_rule}, threads_);
  }

  [[nodiscard]] Json Score(const StudyCell& cell) const {
    std::optional<Lexicon> whole = LoadLexicon(folder_.ModelOf(cell));
    const NeighborLists neighbors = NeighborsOf(cell, *whole);
    const Lexicon lexicon(common_.Restrict(*whole), tests_.options.case_rule);
    whole.reset();
    Json map = Json::object();
    for (const std::string& word : map_words_) {
      map[word] = Rounded(lexicon.vectors().row(lexicon.Find(word).value()));
    }
    const Evaluation evaluation = Evaluation::Run(lexicon, tests_.sets, tests_.options, threads_);
    return {{"measures", JsonOf(MeasuresOf(evaluation, threads_))},
            {"neighbors", neighbors},
            {"map", map}};
  }

  // The name of the file of its scores, which is written if it is new.
  [[nodiscard]] std::string ScoresOf(const StudyCell& cell) const {
    const std::string path = folder_.ModelOf(cell);
    if (unreadable_.contains(path)) throw Error("{}", unreadable_.at(path));
    if (!fs::exists(path)) {
      const std::string cause = FailureOf(path);
      throw Error("{}", fs::exists(cause) ? ReadTextFile(cause) : "its training has not finished.");
    }
    const Settings scored = {{"model", fs::path(path).filename().string()},
                             {"bytes", static_cast<std::int64_t>(fs::file_size(path))},
                             {"written", fs::last_write_time(path).time_since_epoch().count()},
                             {"tests", fingerprint_},
                             {"format", kScoresFormat}};
    std::string scores = fmt::format("scores/{}.json", Fingerprint(scored));
    if (!fs::exists(folder_.PathOf(scores))) {
      Say(fmt::format("scoring {}", cell.Name()));
      WriteWholeFile(folder_.PathOf(scores), JsonText(Score(cell)));
    }
    return scores;
  }

  [[nodiscard]] Json FactsOf(const StudyCell& cell) const {
    const std::string path = folder_.ModelOf(cell);
    if (cell.published()) {
      return {{"file", path}, {"columns", published_columns_.at(path)}, {"loss", Json::array()}};
    }
    const Hdf5File file = Hdf5File::Open(path);
    Settings reported = file.ReadAttributes();
    std::erase_if(reported, [](const auto& attribute) {
      return std::ranges::count(kReportedAttributes, attribute.first) == 0;
    });
    reported["file"] = "models/" + fs::path(path).filename().string();
    Json facts = ToJson(reported);
    facts["columns"] = file.Shape("vectors").at(1);
    facts["loss"] = file.Has("loss") ? file.ReadArray<double>("loss") : std::vector<double>();
    return facts;
  }

  const Grid& grid_;
  const StudyFolder& folder_;
  const StudyTests& tests_;
  int threads_;
  CommonWords common_;
  std::map<std::string, CommonWords> of_corpus_;  // What the models of each corpus share.
  std::vector<std::string> map_words_;
  std::string fingerprint_;  // Of all but the model that decides its scores.
  std::map<std::string, std::size_t> published_columns_;
  std::map<std::string, std::string> unreadable_;  // Models' files, and why.
};

Settings SettingsOfTests(const StudyTests& tests) {
  const auto names = [](const auto& sets) {
    std::string text;
    for (const auto& set : sets) text += (text.empty() ? "" : ", ") + set.name;
    return text;
  };
  EvalOptions options = tests.options;
  OptionSet declared;
  options.DeclareScoring(declared);
  Settings settings = declared.Values();
  settings.insert({{"similarity", names(tests.sets.similarity)},
                   {"analogy", names(tests.sets.analogy)},
                   {"synonyms", names(tests.sets.synonyms)},
                   {"map_words", Join(tests.map_words, " ")}});
  return settings;
}

}  // namespace

std::size_t ScoreCells(const std::string& name, const Grid& grid, const StudyFolder& folder,
                       std::span<const SavedText> texts, const StudyTests& tests, int threads) {
  const Scorer scorer(grid, folder, texts, tests, threads);
  Json study = ToJson({{"name", name}, {"version", Version()}});
  study["words"] = scorer.words();
  study["tests"] = ToJson(SettingsOfTests(tests));
  for (std::size_t i = 0; i < texts.size(); ++i) {
    study["texts"].push_back(
        ToJson({{"label", grid.texts[i].label},
                {"corpus", grid.texts[i].shown.at("corpus")},
                {"tokens", static_cast<std::int64_t>(texts[i].size())},
                {"words", static_cast<std::int64_t>(texts[i].ReadVocabulary().size())},
                {"checksum", texts[i].origin().at("corpus_checksum")}}));
  }
  std::size_t failures = 0;
  for (const std::span<const StudyCell> seeds : grid.Models()) {
    for (Json& entry : scorer.Describe(seeds)) {
      failures += entry.contains("failure") ? 1 : 0;
      study["cells"].push_back(std::move(entry));
    }
  }
  WriteWholeFile(folder.PathOf("study.json"), JsonText(study));
  return failures;
}

}  // namespace wordshard
