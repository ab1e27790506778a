// wordshard count.
#include <cstdlib>
#include <limits>

#include "app/shared_options.h"
#include "wordshard/app/command.h"
#include "wordshard/blocks/block_counting.h"
#include "wordshard/job/pooling.h"
#include "wordshard/loading/corpus_loader.h"
#include "wordshard/loading/resampling.h"
#include "wordshard/methods/method_table.h"
#include "wordshard/model/conversion.h"

namespace wordshard {
namespace {

class CountCommand : public Command {
 public:
  void Declare(OptionSet& option) override {
    DeclareCorpus(option, corpus_paths_);
    option.Required();
    option("output", output_, "COUNTS.h5", "Where to write the counts.");
    option.Required();
    option("window", shape_.window, {1, kWidestWindow},
           "Farthest context word. The counts serve every narrower window too.");
    shape_.counting.Declare(option);
    option("resample", resample_, "Count a bootstrap sample of the lines, drawn from --seed.");
    option("seed", seed_, {0, std::numeric_limits<std::int64_t>::max()}, "For --resample.");
    option.AcceptConfigFile();
    option.Section("Text");
    text_.Declare(option);
    option.Section("Running");
    resources_.Declare(option);
  }

  void Settle(OptionSet& /*parsed*/) override { text_.rules.Resolve(); }

  [[nodiscard]] FileUses Files() const override {
    FileUses files;
    ReadsText(files, corpus_paths_, text_);
    return files.Writes("--output", output_);
  }

  int Run(const OptionSet& /*parsed*/) override {
    const Stopwatch clock;
    Job launched(Communicator::World(), resources_);
    RunPooled(launched, [&](Job& job) {
      job.world().Together([&] { CheckHdf5Name(output_); });
      Corpus corpus = LoadCorpus(job, corpus_paths_, text_);
      if (resample_) corpus = Resampled(job, corpus, seed_);
      WriteCounts(job, corpus, shape_, OriginOf(corpus, text_), output_);
      job.Say(fmt::format("wrote '{}' after {}", output_, FormatDuration(clock.seconds())));
    });
    return EXIT_SUCCESS;
  }

 private:
  std::vector<std::string> corpus_paths_;
  std::string output_;
  CountsShape shape_{.window = DefaultCountingWindow()};
  bool resample_ = false;
  std::int64_t seed_ = 1;
  TextOptions text_;
  ResourceOptions resources_;
};

}  // namespace

std::unique_ptr<Command> MakeCountCommand() { return std::make_unique<CountCommand>(); }

}  // namespace wordshard
