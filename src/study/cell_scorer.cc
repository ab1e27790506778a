#include "wordshard/study/cell_scorer.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "wordshard/base/progress.h"
#include "wordshard/base/strings.h"
#include "wordshard/model/formats.h"
#include "wordshard/text/decoder.h"

namespace wordshard {
namespace {

namespace fs = std::filesystem;

constexpr std::array kReportedAttributes = {"seconds", "cpu_seconds", "peak_bytes", "cost_note",
                                            "warnings"};

// In a lower-cased corpus a word stands for all its forms, so it takes the most frequent one's row.
std::optional<WordId> RowOf(const Lexicon& lexicon, std::string_view word,
                            const StudyFolder& folder) {
  const auto exact = lexicon.model().vocabulary.Find(word);
  return exact && ToString(folder.origin.at("lowercase")) == "0" ? exact : lexicon.Find(word);
}

Lexicon LoadLexicon(const std::string& path) {
  return {LoadModel(path, ModelParts::kVectors), CaseRule::kFold};
}

Model Restricted(const Lexicon& lexicon, const Vocabulary& vocabulary, const StudyFolder& folder) {
  Model model{vocabulary, Matrix(vocabulary.size(), lexicon.model().dim())};
  for (WordId id = 0; id < vocabulary.size(); ++id) {
    const WordId row = RowOf(lexicon, vocabulary.word(id), folder).value();
    std::ranges::copy(lexicon.vectors().row(row), model.vectors.row(id).begin());
  }
  return model;
}

std::string FingerprintOf(const StudyTests& tests, const Vocabulary& vocabulary) {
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
                {"map", Join(tests.map_words, "\n")},
                {"words", Join(vocabulary.Words(), "\n")}});
  return Fingerprint(parts);
}

template <class Element, class ToJson>
std::string ListOf(const std::vector<Element>& elements, const ToJson& to_json) {
  std::vector<std::string> objects(elements.size());
  std::ranges::transform(elements, objects.begin(), to_json);
  return JsonList(objects);
}

JsonObject Heading(const auto& result) {
  return JsonObject({{"name", result.name}, {"total", static_cast<std::int64_t>(result.total)}});
}

JsonObject ItemsOf(const Evaluation& evaluation) {
  const auto pairs = [](const SimilarityResult& result) {
    return Heading(result)
        .AddJson("pairs", JsonNumbers(result.pair_keys))
        .AddJson("ratings", JsonNumbers(result.ratings))
        .AddJson("cosines", JsonNumbers(result.cosines))
        .text();
  };
  const auto section = [](const AnalogyTally& tally) {
    return Heading(tally)
        .Add("syntactic", std::int64_t{tally.syntactic()})
        .AddJson("right", JsonNumbers(std::vector<int>(tally.answers.begin(), tally.answers.end())))
        .AddJson("expected", JsonNumbers(tally.expected))
        .text();
  };
  const auto questions = [&](const AnalogyResult& result) {
    return JsonObject()
        .Add("name", result.name)
        .AddJson("sections", ListOf(result.sections, section))
        .text();
  };
  const auto targets = [](const SynonymResult& result) {
    const auto places = [](const SynonymTarget& target) { return JsonNumbers(target.found_at); };
    return Heading(result).AddJson("found_at", ListOf(result.targets, places)).text();
  };
  return JsonObject()
      .Add("top", std::int64_t{evaluation.options.top})
      .AddJson("similarity", ListOf(evaluation.similarity, pairs))
      .AddJson("analogy", ListOf(evaluation.analogy, questions))
      .AddJson("synonyms", ListOf(evaluation.synonyms, targets));
}

// Frequent words, past the commonest, which have little meaning.
std::vector<std::string> DefaultMapWords(const Vocabulary& vocabulary) {
  const auto first = static_cast<WordId>(std::min<std::size_t>(200, vocabulary.size() / 4));
  std::vector<std::string> words;
  for (WordId id = first; id < vocabulary.size() && words.size() < 30; ++id) {
    words.emplace_back(vocabulary.word(id));
  }
  return words;
}

}  // namespace

CellScorer::CellScorer(const StudyFolder& folder, std::span<const StudyCell> cells,
                       Vocabulary vocabulary, const StudyTests& tests, int threads)
    : folder_(folder), vocabulary_(std::move(vocabulary)), tests_(tests), threads_(threads) {
  for (const StudyCell& cell : cells) {
    if (!cell.published()) continue;
    try {
      const Lexicon published = LoadLexicon(cell.vectors);
      KeepWordsOf(published);
      published_columns_[cell.vectors] = published.model().dim();
    } catch (const std::exception& error) {
      unreadable_[cell.vectors] = Explain(error);
    }
  }
  const Lexicon words({vocabulary_, Matrix(vocabulary_.size(), 1)}, tests.options.case_rule);
  for (const std::string& word : tests.map_words) {
    if (!words.Find(word)) Say(fmt::format("the map leaves out '{}', which has no vector", word));
  }
  tests_fingerprint_ = FingerprintOf(tests, vocabulary_);
}

void CellScorer::KeepWordsOf(const Lexicon& published) {
  Vocabulary common;
  std::vector<bool> taken(published.vectors().rows());  // Twins would fill each other's neighbours.
  for (WordId id = 0; id < vocabulary_.size(); ++id) {
    const auto row = RowOf(published, vocabulary_.word(id), folder_);
    if (!row || taken[*row]) continue;
    taken[*row] = true;
    common.Add(vocabulary_.word(id), 0);
  }
  if (common.size() < 2) throw Error("it shares fewer than two words with the other models.");
  vocabulary_ = std::move(common);
}

std::string CellScorer::ScoreItems(const std::string& model_path) const {
  Model model = Restricted(LoadLexicon(model_path), vocabulary_, folder_);
  const Lexicon lexicon(std::move(model), tests_.options.case_rule);
  JsonObject map;
  for (const std::string& word :
       tests_.map_words.empty() ? DefaultMapWords(vocabulary_) : tests_.map_words) {
    if (const auto row = lexicon.Find(word))
      map.AddJson(word, JsonNumbers(lexicon.vectors().row(*row)));
  }
  return ItemsOf(Evaluation::Run(lexicon, tests_.sets, tests_.options, threads_))
      .AddJson("map", map.text())
      .text();
}

void CellScorer::AddResults(const StudyCell& cell, JsonObject& entry) const {
  const std::string path = folder_.ModelOf(cell);
  if (unreadable_.contains(path)) throw Error("{}", unreadable_.at(path));
  if (!fs::exists(path)) {
    const std::string cause = folder_.FailureOf(cell);
    throw Error("{}", fs::exists(cause) ? ReadTextFile(cause) : "its training has not finished.");
  }
  const Settings scored = {{"model", fs::path(path).filename().string()},
                           {"bytes", static_cast<std::int64_t>(fs::file_size(path))},
                           {"written", fs::last_write_time(path).time_since_epoch().count()},
                           {"tests", tests_fingerprint_}};
  const std::string scores = fmt::format("scores/{}.json", Fingerprint(scored));
  if (!fs::exists(folder_.PathOf(scores))) {
    Say(fmt::format("scoring {}", cell.label));
    WriteWholeFile(folder_.PathOf(scores), ScoreItems(path));
  }
  entry.Add("scores", scores);
  if (cell.published()) {
    entry.Add("file", path)
        .Add("columns", static_cast<std::int64_t>(published_columns_.at(path)))
        .AddJson("loss", "[]");
    return;
  }
  const Hdf5File file = Hdf5File::Open(path);
  entry.Add("file", "models/" + fs::path(path).filename().string())
      .Add("columns", static_cast<std::int64_t>(file.Shape("vectors").at(1)))
      .AddJson("loss", file.Has("loss") ? JsonNumbers(file.ReadArray<double>("loss")) : "[]");
  for (const auto& [name, value] : file.ReadAttributes()) {
    if (std::ranges::count(kReportedAttributes, name) > 0) entry.Add(name, value);
  }
}

std::string CellScorer::Describe(const StudyCell& cell) {
  JsonObject entry({{"series", cell.series}, {"line", cell.line}, {"label", cell.label}});
  entry.AddJson("settings", JsonObject(cell.published() ? Settings() : cell.recipe.Used()).text());
  try {
    AddResults(cell, entry);
  } catch (const std::exception& error) {
    Say(fmt::format("'{}' has no scores: {}", cell.label, Explain(error)));
    entry.Add("failure", Explain(error));
    ++failures_;
  }
  return entry.text();
}

}  // namespace wordshard
