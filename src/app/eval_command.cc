// wordshard eval.
#include <cstdlib>

#include "app/shared_options.h"
#include "wordshard/app/command.h"
#include "wordshard/base/error.h"
#include "wordshard/base/machine.h"
#include "wordshard/base/progress.h"
#include "wordshard/eval/evaluation.h"
#include "wordshard/model/formats.h"

namespace wordshard {
namespace {

class EvalCommand : public Command {
 public:
  void Declare(OptionSet& option) override {
    DeclareVectors(option, path_);
    DeclareTestSets(option, tests_);
    options_.Declare(option);
    option("json", json_, "Print one JSON object.");
    DeclareThreads(option, threads_);
  }

  [[nodiscard]] FileUses Files() const override {
    FileUses files;
    ReadsTestSets(files, tests_);
    return files.Reads("VECTORS", path_);
  }

  int Run(const OptionSet& /*parsed*/) override {
    const TestSets sets = TestSets::Load(tests_);
    if (sets.empty()) throw Error("name test sets with --similarity, --analogy or --synonyms.");
    for (const std::string& note : sets.notes) Say(note);
    const Lexicon lexicon(LoadModel(path_, options_.parts()), options_.case_rule);
    if (options_.subwords && !lexicon.model().subwords) {
      throw Error("--subwords needs a fastText model, and '{}' has no n-grams.", path_);
    }
    const auto evaluation =
        Evaluation::Run(lexicon, sets, options_, threads_ > 0 ? threads_ : UsableCpuCount());
    Print(json_ ? evaluation.Json() + '\n' : evaluation.Text());
    return EXIT_SUCCESS;
  }

 private:
  std::string path_;
  TestPaths tests_;
  EvalOptions options_;
  bool json_ = false;
  int threads_ = 0;
};

}  // namespace

std::unique_ptr<Command> MakeEvalCommand() { return std::make_unique<EvalCommand>(); }

}  // namespace wordshard
