// wordshard neighbors, analogy and vectors.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <optional>

#include "app/shared_options.h"
#include "wordshard/app/command.h"
#include "wordshard/base/error.h"
#include "wordshard/base/json.h"
#include "wordshard/base/progress.h"
#include "wordshard/eval/evaluation.h"
#include "wordshard/model/formats.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

// A query that cannot be answered is reported, and the others still are.
class QueryCommand : public Command {
 public:
  void Declare(OptionSet& option) override {
    DeclareVectors(option, path_);
    option("words", words_, "WORD",
           "Without any, they are read from standard input. Put -- before one that starts with -.");
    option.Positional();
    option("json", json_, "Print a JSON object on one line for each query.");
  }

  [[nodiscard]] FileUses Files() const override { return FileUses().Reads("VECTORS", path_); }

  int Run(const OptionSet& /*parsed*/) override {
    Load(LoadModel(path_));
    if (!words_.empty()) return AnswerAll(words_) ? EXIT_SUCCESS : EXIT_FAILURE;
    const bool interactive = isatty(STDIN_FILENO) == 1;
    Tokenizer tokenizer({});
    bool all_answered = true;
    for (std::string line; (!interactive || std::cerr << "> ") && std::getline(std::cin, line);) {
      std::vector<std::string> words = {line};
      if (IsValidUtf8(line)) {
        words.clear();
        tokenizer.Split(line, [&](std::string_view word) { words.emplace_back(word); });
      }
      all_answered = AnswerAll(words) && all_answered;
    }
    return all_answered || interactive ? EXIT_SUCCESS : EXIT_FAILURE;
  }

 protected:
  [[nodiscard]] virtual std::size_t words_in_query() const { return 1; }
  virtual void Load(Model model) = 0;
  virtual void Answer(std::span<const std::string> query) = 0;

  [[nodiscard]] bool json() const { return json_; }

  static Matrix VectorOf(const Model& model, const std::string& word) {
    Matrix vector = model.VectorOf(word);
    if (vector.rows() > 0) return vector;
    const std::string folded = Spell(word, {.lowercase = true});
    throw Error("'{}' has no vector: it is not in the vocabulary{}{}.", word,
                model.subwords ? ", and none of its n-grams is" : "",
                model.Find(folded) ? fmt::format(", though '{}' is", folded) : "");
  }

 private:
  bool AnswerAll(std::span<const std::string> words) {
    const std::size_t size = words_in_query();
    bool all_answered = true;
    for (std::size_t i = 0; i < words.size(); i += size) {
      try {
        if (!std::ranges::all_of(words.subspan(i).first(std::min(size, words.size() - i)),
                                 IsValidUtf8)) {
          throw Error("a query is not valid UTF-8.");
        }
        if (words.size() % size != 0) {
          i = words.size();
          throw Error("a query is {} words, and {} were given.", size, words.size());
        }
        Answer(words.subspan(i, size));
      } catch (const Error& error) {
        Say(fmt::format("wordshard: {}", error.what()));
        all_answered = false;
      }
    }
    return all_answered;
  }

  std::string path_;
  std::vector<std::string> words_;
  bool json_ = false;
};

class VectorsCommand : public QueryCommand {
  void Load(Model model) override { model_ = std::move(model); }

  void Answer(std::span<const std::string> query) override {
    const Matrix vector = VectorOf(model_, query[0]);
    if (!json()) return Print(fmt::format("{} {}\n", query[0], fmt::join(vector.row(0), " ")));
    const std::string numbers = JsonNumbers(vector.row(0));
    Print(JsonObject().Add("word", query[0]).AddJson("vector", numbers).text() + '\n');
  }

  Model model_;
};

// A command whose answer is a list of words, best first.
class RankingCommand : public QueryCommand {
 public:
  void Declare(OptionSet& option) override {
    QueryCommand::Declare(option);
    option("top", top_, {1, 100'000'000}, "How many words to list.");
  }

 protected:
  void Load(Model model) override { lexicon_.emplace(std::move(model), CaseRule::kExact); }

  [[nodiscard]] const Lexicon& lexicon() const { return *lexicon_; }
  [[nodiscard]] std::size_t top() const { return top_; }

  [[nodiscard]] Matrix Direction(const std::string& word) const {
    Matrix vector = VectorOf(lexicon().model(), word);
    if (std::ranges::all_of(vector.row(0), [](float value) { return value == 0; })) {
      throw Error("'{}' has a vector of zeros, which is near to nothing.", word);
    }
    lexicon().Lookup(word, vector.row(0));
    return vector;
  }

  void PrintRanking(const std::string& title, JsonObject object, const char* list_name,
                    const char* score_name, std::span<const Neighbor> ranking) const {
    std::string text = title + '\n';
    std::vector<std::string> entries;
    for (const auto [row, score] : ranking) {
      const std::string word(lexicon().model().vocabulary.word(row));
      text += fmt::format("  {:<24} {:.4f}\n", word, score);
      entries.push_back(
          JsonObject().Add("word", word).AddJson(score_name, fmt::to_string(score)).text());
    }
    Print(json() ? object.AddJson(list_name, JsonList(entries)).text() + '\n' : text);
  }

 private:
  int top_ = 10;
  std::optional<Lexicon> lexicon_;
};

class NeighborsCommand : public RankingCommand {
  void Answer(std::span<const std::string> query) override {
    const std::optional<WordId> itself = lexicon().Find(query[0]);
    PrintRanking(query[0], JsonObject().Add("word", query[0]), "neighbors", "cosine",
                 lexicon().Nearest(Direction(query[0]).view(), {&itself, 1}, top(), 1)[0]);
  }
};

class AnalogyCommand : public RankingCommand {
 public:
  void Declare(OptionSet& option) override {
    RankingCommand::Declare(option);
    EvalOptions::DeclareRule(option, rule_);
  }

 private:
  [[nodiscard]] std::size_t words_in_query() const override { return 3; }

  void Answer(std::span<const std::string> query) override {
    Matrix given(3, lexicon().model().dim());
    std::vector<std::optional<WordId>> rows;
    for (const std::string& word : query) {
      std::ranges::copy(Direction(word).row(0), given.row(rows.size()).begin());
      rows.push_back(lexicon().Find(word));
    }
    PrintRanking(fmt::format("{} is to {} as {} is to", query[0], query[1], query[2]),
                 JsonObject({{"a", query[0]}, {"b", query[1]}, {"c", query[2]}}), "answers",
                 "score", lexicon().Complete(given.view(), rows, rule_, top()));
  }

  AnalogyRule rule_ = AnalogyRule::kAdd;
};

}  // namespace

std::unique_ptr<Command> MakeNeighborsCommand() { return std::make_unique<NeighborsCommand>(); }
std::unique_ptr<Command> MakeAnalogyCommand() { return std::make_unique<AnalogyCommand>(); }
std::unique_ptr<Command> MakeVectorsCommand() { return std::make_unique<VectorsCommand>(); }

}  // namespace wordshard
