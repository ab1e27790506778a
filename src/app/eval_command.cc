// wordshard eval.
#include <cstdlib>

#include "app/shared_options.h"
#include "wordshard/app/command.h"
#include "wordshard/base/error.h"
#include "wordshard/base/json.h"
#include "wordshard/base/progress.h"
#include "wordshard/base/strings.h"
#include "wordshard/eval/association.h"
#include "wordshard/eval/evaluation.h"
#include "wordshard/model/formats.h"
#include "wordshard/text/word_list.h"

namespace wordshard {
namespace {

class EvalCommand : public Command {
 public:
  void Declare(OptionSet& option) override {
    option("vectors", paths_, "VECTORS",
           "Models: HDF5, word2vec text or binary, GloVe text or fastText .bin.");
    option.Positional();
    option.Required();
    DeclareTestSets(option, tests_);
    option("targets", targets_, "FILE", "Two lists of words, X and Y, for the association test.");
    option("attributes", attributes_, "FILE",
           "Two more, A and B. The effect is positive where X goes with A, and Y with B.");
    options_.Declare(option);
    option("json", json_, "Print one JSON object.");
    loading_.Declare(option);
    DeclareThreads(option, loading_.threads);
  }

  [[nodiscard]] FileUses Files() const override {
    FileUses files;
    ReadsTestSets(files, tests_);
    return files.Reads("VECTORS", paths_)
        .Reads("--targets", targets_)
        .Reads("--attributes", attributes_);
  }

  int Run(const OptionSet& /*parsed*/) override {
    const TestSets sets = TestSets::Load(tests_);
    std::optional<AssociationTest> association = LoadAssociation();
    if (sets.empty() && !association) {
      throw Error(
          "name test sets with --similarity, --analogy or --synonyms, or lists of words with "
          "--targets and --attributes.");
    }
    for (const std::string& note : sets.notes) Say(note);
    std::vector<Evaluation> evaluations;
    for (const std::string& path : paths_) {
      const Lexicon lexicon = options_.LexiconOf(loading_.Load(path, options_.parts()), path);
      evaluations.push_back(Evaluation::Run(lexicon, sets, options_, loading_.ThreadCount()));
      if (association) association->Add(lexicon);
    }
    if (json_) {
      Json json = JsonOf(evaluations);
      if (association) json["association"] = Json::parse(association->Result().Json());
      Print(JsonText(json) + '\n');
    } else {
      std::vector<std::string> parts;
      for (std::size_t i = 0; i < paths_.size() && !sets.empty(); ++i) {
        parts.push_back((paths_.size() > 1 ? paths_[i] + '\n' : "") + evaluations[i].Text());
      }
      if (association) parts.push_back(association->Result().Text());
      Print(Join(parts, "\n"));
    }
    return EXIT_SUCCESS;
  }

 private:
  [[nodiscard]] std::optional<AssociationTest> LoadAssociation() const {
    if (targets_.empty() && attributes_.empty()) return std::nullopt;
    if (targets_.size() != 2 || attributes_.size() != 2) {
      throw Error(
          "the association test takes four lists of words: --targets X Y --attributes A B.");
    }
    const auto read = [](const std::string& path) {
      return NamedWords{path, ReadListedWords(path)};
    };
    return AssociationTest(
        {read(targets_[0]), read(targets_[1]), read(attributes_[0]), read(attributes_[1])});
  }

  [[nodiscard]] Json JsonOf(std::span<const Evaluation> evaluations) const {
    if (evaluations.size() == 1) return Json::parse(evaluations[0].Json());
    Json json;
    for (std::size_t i = 0; i < evaluations.size(); ++i) {
      json["models"].emplace_back(Json::parse(evaluations[i].Json()))["model"] = paths_[i];
    }
    return json;
  }

  std::vector<std::string> paths_;
  std::vector<std::string> targets_;
  std::vector<std::string> attributes_;
  TestPaths tests_;
  EvalOptions options_;
  bool json_ = false;
  LoadOptions loading_;
};

}  // namespace

std::unique_ptr<Command> MakeEvalCommand() { return std::make_unique<EvalCommand>(); }

}  // namespace wordshard
