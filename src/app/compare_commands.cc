// wordshard align and wordshard compare.
#include <cstdlib>
#include <deque>

#include "app/shared_options.h"
#include "wordshard/app/command.h"
#include "wordshard/base/progress.h"
#include "wordshard/compare/alignment.h"
#include "wordshard/compare/change.h"
#include "wordshard/compare/stability.h"
#include "wordshard/model/conversion.h"
#include "wordshard/text/word_list.h"

namespace wordshard {
namespace {

class AlignCommand : public Command {
 public:
  void Declare(OptionSet& option) override {
    option("source", source_, "SOURCE", "The model to rotate, in any format.");
    option.Positional();
    option.Required();
    option("target", target_, "TARGET", "The model whose space it should share.");
    option.Positional();
    option.Required();
    option("output", output_, "FILE",
           "The rotated model. Its name gives the format, as in convert.");
    option.Required();
    option("anchors", anchors_, "FILE", "Fit only the words in this list, not all shared words.");
    loading_.Declare(option);
    DeclareThreads(option, loading_.threads);
  }

  [[nodiscard]] FileUses Files() const override {
    FileUses files;
    files.Reads("SOURCE", source_).Reads("TARGET", target_).Reads("--anchors", anchors_);
    return files.Writes("--output", output_);
  }

  int Run(const OptionSet& /*parsed*/) override {
    const Conversion conversion{output_, FormatByName(output_)};
    conversion.Check();
    const auto anchors = anchors_.empty() ? std::vector<std::string>() : ReadListedWords(anchors_);
    const Model source = loading_.Load(
        source_, conversion.takes_all_parts() ? ModelParts::kAll : ModelParts::kVectors);
    const Model target = loading_.Load(target_, ModelParts::kVectors);
    const Alignment alignment =
        Align({source_, &source}, {target_, &target}, anchors, loading_.ThreadCount());
    conversion.Save(alignment.model);
    Say(fmt::format("Aligned on {} words, whose mean cosine with the target's is now {:.3f}.",
                    alignment.anchors, alignment.mean_cosine));
    return EXIT_SUCCESS;
  }

 private:
  std::string source_;
  std::string target_;
  std::string output_;
  std::string anchors_;
  LoadOptions loading_;
};

class CompareCommand : public Command {
 public:
  void Declare(OptionSet& option) override {
    option("models", paths_, "MODEL",
           "Two or more runs on one corpus, each trained with --resample and its own --seed.");
    option.Positional();
    option.Required();
    option("against", against_, "MODEL", "Such runs on another corpus.");
    options_.Declare(option);
    option("json", json_, "Print one JSON object.");
    loading_.Declare(option);
    DeclareThreads(option, loading_.threads);
  }

  void Settle(OptionSet& parsed) override {
    constexpr int kRowsOfATable = 30;
    if (!parsed.given("top") && !json_ && options_.words.empty()) options_.top = kRowsOfATable;
  }

  [[nodiscard]] FileUses Files() const override {
    return FileUses().Reads("MODEL", paths_).Reads("--against", against_);
  }

  int Run(const OptionSet& /*parsed*/) override {
    const auto print = [&](const auto& result) {
      Print(json_ ? result.Json() + '\n' : result.Text());
    };
    const std::vector<NamedModel> runs = Load(paths_);
    if (against_.empty()) {
      print(Stability::Of(runs, options_, loading_.ThreadCount()));
    } else {
      print(Change::Between(runs, Load(against_), options_, loading_.ThreadCount()));
    }
    return EXIT_SUCCESS;
  }

 private:
  std::vector<NamedModel> Load(std::span<const std::string> paths) {
    std::vector<NamedModel> named;
    for (const std::string& path : paths) {
      named.push_back({path, &models_.emplace_back(loading_.Load(path, ModelParts::kVectors))});
    }
    return named;
  }

  std::vector<std::string> paths_;
  std::vector<std::string> against_;
  CompareOptions options_;
  bool json_ = false;
  LoadOptions loading_;
  std::deque<Model> models_;
};

}  // namespace

std::unique_ptr<Command> MakeAlignCommand() { return std::make_unique<AlignCommand>(); }
std::unique_ptr<Command> MakeCompareCommand() { return std::make_unique<CompareCommand>(); }

}  // namespace wordshard
