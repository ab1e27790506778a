// wordshard vectors, similarity, neighbors and analogy.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <optional>

#include "app/input_lines.h"
#include "app/shared_options.h"
#include "wordshard/app/command.h"
#include "wordshard/base/error.h"
#include "wordshard/base/json.h"
#include "wordshard/base/progress.h"
#include "wordshard/eval/evaluation.h"
#include "wordshard/model/excerpts.h"
#include "wordshard/model/queries.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {
namespace {

using Words = std::vector<std::string>;

// A query that cannot be answered is reported, and the others still are.
class QueryCommand : public Command {
 public:
  void Declare(OptionSet& option) override {
    DeclareVectors(option, path_);
    option("words", words_, "WORD",
           "Without any, they are read from standard input. Put -- before one that starts with -.");
    option.Positional();
    option("json", json_, "Print a JSON object on one line for each query.");
    loading_.Declare(option);
    DeclareThreads(option, loading_.threads);
  }

  [[nodiscard]] FileUses Files() const override { return FileUses().Reads("VECTORS", path_); }

  int Run(const OptionSet& /*parsed*/) override {
    Open(path_, loading_);
    const bool interactive = words_.empty() && isatty(STDIN_FILENO) == 1;
    if (words_.empty()) {
      AnswerInput(interactive);
    } else {
      std::vector<Words> queries;
      CutIntoQueries(words_, queries);
      Answer(queries);
    }
    return all_answered_ || interactive ? EXIT_SUCCESS : EXIT_FAILURE;
  }

 protected:
  [[nodiscard]] virtual std::size_t words_in_query() const { return 1; }
  virtual void Open(const std::string& path, const LoadOptions& loading) = 0;
  // An empty query stands for one that was refused.
  virtual void Answer(std::span<const Words> queries) = 0;

  [[nodiscard]] bool json() const { return json_; }
  [[nodiscard]] bool several_queries() const {
    return words_.empty() || words_.size() >= 2 * words_in_query();
  }

  void Report(std::string_view failure) {
    Say(fmt::format("wordshard: {}", failure));
    all_answered_ = false;
  }

 private:
  void AnswerInput(bool interactive) {
    Tokenizer tokenizer({});
    InputLines input;
    while (true) {
      if (interactive) std::fputs("> ", stderr);
      const std::vector<std::string> lines = input.Next();
      if (lines.empty()) return;
      std::vector<Words> queries;
      for (const std::string& line : lines) {
        Words words = {line};
        if (IsValidUtf8(line)) {
          words.clear();
          tokenizer.Split(line, [&](std::string_view word) { words.emplace_back(word); });
        }
        CutIntoQueries(words, queries);
      }
      Answer(queries);
    }
  }

  void CutIntoQueries(const Words& words, std::vector<Words>& queries) {
    const auto size = static_cast<std::ptrdiff_t>(words_in_query());
    const auto refuse = [&](std::string_view cause) {
      Report(cause);
      queries.emplace_back();
    };
    const bool whole = std::ssize(words) % size == 0;
    if (!whole && std::ranges::all_of(words, IsValidUtf8)) {
      return refuse(fmt::format("a query is {} words, and {} were given.", size, words.size()));
    }
    if (!whole) return refuse(kNotText);
    for (auto first = words.begin(); first != words.end(); first += size) {
      if (std::all_of(first, first + size, IsValidUtf8)) {
        queries.emplace_back(first, first + size);
      } else {
        refuse(kNotText);
      }
    }
  }

  static constexpr std::string_view kNotText = "a query is not valid UTF-8.";

  std::string path_;
  Words words_;
  LoadOptions loading_;
  bool json_ = false;
  bool all_answered_ = true;
};

// A command that needs no vectors but those of the words that it is given.
class LookupCommand : public QueryCommand {
  [[nodiscard]] virtual std::string AnswerOne(const Model& model, const Words& query) const = 0;
  [[nodiscard]] virtual std::string_view no_answer() const { return ""; }

  void Open(const std::string& path, const LoadOptions& loading) override {
    excerpts_.emplace(path, loading);
  }

  void Answer(std::span<const Words> queries) override {
    Words words;
    for (const Words& query : queries) words.insert(words.end(), query.begin(), query.end());
    const Model& model = excerpts_->For(words);
    for (const Words& query : queries) {
      try {
        Print(query.empty() ? std::string(no_answer()) : AnswerOne(model, query));
      } catch (const NoVector& error) {
        Report(error.what());
        Print(no_answer());
      }
    }
  }

  std::optional<Excerpts> excerpts_;
};

class VectorsCommand : public LookupCommand {
  [[nodiscard]] std::string AnswerOne(const Model& model, const Words& query) const override {
    const Matrix vector = RequiredVector(model, query[0]);
    if (json()) {
      Json numbers = Json::array();
      for (const float value : vector.row(0)) numbers.push_back(WithFewestDigits(value));
      return JsonText({{"word", query[0]}, {"vector", std::move(numbers)}}) + '\n';
    }
    std::string line = query[0] + ' ';
    AppendNumbers(vector.row(0), ' ', line);
    return line;
  }
};

class SimilarityCommand : public LookupCommand {
  [[nodiscard]] std::size_t words_in_query() const override { return 2; }

  // A bare cosine does not name its pair, so each must keep its line.
  [[nodiscard]] std::string_view no_answer() const override {
    return several_queries() && !json() ? "nan\n" : "";
  }

  [[nodiscard]] std::string AnswerOne(const Model& model, const Words& query) const override {
    const float cosine = Similarity(model, query[0], query[1]);
    if (!json()) return fmt::format("{}\n", cosine);
    return JsonText({{"a", query[0]}, {"b", query[1]}, {"cosine", WithFewestDigits(cosine)}}) +
           '\n';
  }
};

// A command whose answer is a list of words, best first.
class RankingCommand : public QueryCommand {
 public:
  void Declare(OptionSet& option) override {
    QueryCommand::Declare(option);
    option("top", top_, {1, 100'000'000}, "How many words to list.");
  }

 protected:
  void PrintRanking(const std::string& title, Json object, const char* list_name,
                    const char* score_name, const Ranking& ranking) const {
    std::string text = title + '\n';
    Json& entries = object[list_name] = Json::array();
    for (const auto [row, score] : ranking) {
      const std::string word(model_.vocabulary.word(row));
      if (json()) {
        entries.push_back({{"word", word}, {score_name, WithFewestDigits(score)}});
      } else {
        text += fmt::format("  {:<24} {:.4f}\n", word, score);
      }
    }
    Print(json() ? JsonText(object) + '\n' : text);
  }

 private:
  [[nodiscard]] virtual Query Ask(const Model& model, const Words& words) const = 0;
  virtual void PrintAnswer(const Words& words, const Ranking& ranking) const = 0;

  void Open(const std::string& path, const LoadOptions& loading) override {
    model_ = loading.Load(path);
    search_.emplace(model_.vectors.view(), loading.ThreadCount());
  }

  void Answer(std::span<const Words> queries) override {
    constexpr std::size_t kMostQueries = 1024;
    constexpr std::size_t kMostAnswers = std::size_t{1} << 22;
    const std::size_t at_once = std::min(kMostQueries, DivideRoundingUp(kMostAnswers, top_));
    for (auto next = queries.begin(); next != queries.end();) {
      std::vector<Query> asked;
      std::vector<const Words*> words;
      for (; next != queries.end() && asked.size() < at_once; ++next) {
        if (next->empty()) continue;
        try {
          asked.push_back(Ask(model_, *next));
          words.push_back(&*next);
        } catch (const NoVector& error) {
          Report(error.what());
        }
      }
      const std::vector<Ranking> answers = Query::Answer(asked, *search_, top_);
      for (std::size_t i = 0; i < answers.size(); ++i) PrintAnswer(*words[i], answers[i]);
    }
  }

  int top_ = 10;
  Model model_;
  std::optional<VectorSearch> search_;
};

class NeighborsCommand : public RankingCommand {
  [[nodiscard]] Query Ask(const Model& model, const Words& words) const override {
    return Query::Near(model, words[0]);
  }

  void PrintAnswer(const Words& words, const Ranking& ranking) const override {
    PrintRanking(words[0], {{"word", words[0]}}, "neighbors", "cosine", ranking);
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

  [[nodiscard]] Query Ask(const Model& model, const Words& words) const override {
    return Query::Analogy(model, words[0], words[1], words[2], rule_);
  }

  void PrintAnswer(const Words& words, const Ranking& ranking) const override {
    PrintRanking(fmt::format("{} is to {} as {} is to", words[0], words[1], words[2]),
                 {{"a", words[0]}, {"b", words[1]}, {"c", words[2]}}, "answers", "score", ranking);
  }

  AnalogyRule rule_ = AnalogyRule::kAdd;
};

}  // namespace

std::unique_ptr<Command> MakeNeighborsCommand() { return std::make_unique<NeighborsCommand>(); }
std::unique_ptr<Command> MakeAnalogyCommand() { return std::make_unique<AnalogyCommand>(); }
std::unique_ptr<Command> MakeVectorsCommand() { return std::make_unique<VectorsCommand>(); }
std::unique_ptr<Command> MakeSimilarityCommand() { return std::make_unique<SimilarityCommand>(); }

}  // namespace wordshard
