// wordshard prepare.
#include <cstdlib>

#include "app/shared_options.h"
#include "wordshard/app/command.h"
#include "wordshard/base/error.h"
#include "wordshard/base/machine.h"
#include "wordshard/prepare/preparation.h"

namespace wordshard {
namespace {

class PrepareCommand : public Command {
 public:
  void Declare(OptionSet& option) override {
    DeclareCorpus(option, corpus_paths_);
    option.Required();
    option("output", output_, "TEXT",
           "Where to write the corpus. An ending such as .gz or .zst compresses it.");
    option.Required();
    option.AcceptConfigFile();
    DeclareThreads(option, threads_);
    options_.Declare(option);
  }

  void Settle(OptionSet& parsed) override {
    if (parsed.given("field") && options_.source != PrepareOptions::Source::kJsonLines) {
      throw Error("--field is for --from jsonl.");
    }
    if (parsed.given("min-count") && options_.phrase_passes == 0) {
      throw Error("--min-count is for --phrases here. 'train' leaves out rare words.");
    }
    options_.rules.Resolve();
  }

  [[nodiscard]] FileUses Files() const override {
    FileUses files;
    ReadsText(files, corpus_paths_, options_.rules);
    return files.Writes("--output", output_);
  }

  int Run(const OptionSet& /*parsed*/) override {
    PrepareCorpus(corpus_paths_, options_, threads_ > 0 ? threads_ : UsableCpuCount(), output_);
    return EXIT_SUCCESS;
  }

 private:
  std::vector<std::string> corpus_paths_;
  std::string output_;
  int threads_ = 0;
  PrepareOptions options_;
};

}  // namespace

std::unique_ptr<Command> MakePrepareCommand() { return std::make_unique<PrepareCommand>(); }

}  // namespace wordshard
