// wordshard info.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>

#include "wordshard/app/command.h"
#include "wordshard/base/error.h"
#include "wordshard/base/json.h"
#include "wordshard/model/formats.h"

namespace wordshard {
namespace {

struct Description {
  Settings facts;
  std::vector<double> losses;
  Settings evaluation;
};

Description DescribeHdf5(const Hdf5File& file) {
  Description description{file.ReadAttributes()};
  Settings& facts = description.facts;
  if (file.Has("identity")) facts.merge(file.ReadAttributes("identity"));
  for (const auto& [dataset, axis, fact] : {std::tuple{"words", 0, "words"},
                                            {"vectors", 1, "columns"},
                                            {"subwords/buckets", 0, "buckets_in_use"}}) {
    if (!file.Has(dataset)) continue;
    const std::vector<std::uint64_t> shape = file.Shape(dataset);
    if (std::ssize(shape) <= axis) {
      throw InputError(
          {.file = file.path(),
           .cause = fmt::format("/{} has {} dimensions, not {}", dataset, shape.size(), axis + 1)});
    }
    facts[fact] = static_cast<std::int64_t>(shape[axis]);
  }
  if (file.Has("loss")) description.losses = file.ReadArray<double>("loss");
  if (file.Has("evaluation")) description.evaluation = file.ReadAttributes("evaluation");
  return description;
}

Description DescribePeerFile(const std::string& path, const LoadOptions& loading) {
  const Model model = loading.Load(path, ModelParts::kVectors);
  Description description{model.settings};
  description.facts["words"] = static_cast<std::int64_t>(model.vocabulary.size());
  description.facts["columns"] = static_cast<std::int64_t>(model.dim());
  return description;
}

std::string ValidUtf8(const std::string& text) { return Json::parse(JsonText(text)); }

class InfoCommand : public Command {
 public:
  void Declare(OptionSet& option) override {
    option("file", path_, "FILE", "Vectors in any format that we read, counts, or a checkpoint.");
    option.Positional();
    option.Required();
    option("json", json_, "Print one JSON object.");
    loading_.Declare(option);
  }

  [[nodiscard]] FileUses Files() const override { return FileUses().Reads("FILE", path_); }

  int Run(const OptionSet& /*parsed*/) override {
    auto [facts, losses, evaluation] = Hdf5File::IsHdf5(path_) ? DescribeHdf5(Hdf5File::Open(path_))
                                                               : DescribePeerFile(path_, loading_);
    if (loading_.max_vocab > 0 && facts.contains("columns")) {
      facts["words"] = std::min(facts["words"], Setting(loading_.max_vocab));
    }
    if (json_) {
      Json object = ToJson(facts);
      object["loss_by_epoch"] = losses;
      if (evaluation.contains("json")) {
        // Earlier releases stored a test set's name as it was, UTF-8 or not.
        object["evaluation"] = Json::parse(ValidUtf8(ToString(evaluation["json"])));
      }
      Print(JsonText(object) + '\n');
      return EXIT_SUCCESS;
    }
    if (!losses.empty()) facts["loss_by_epoch"] = fmt::format("{:.4f}", fmt::join(losses, " "));
    for (const auto& [name, value] : facts) {
      std::string text = ToString(value);
      std::ranges::replace(text, '\n', ' ');
      const bool is_list = name.ends_with("_words") && text.size() > 70;
      Print(fmt::format("{:<20} {}\n", name, is_list ? fmt::format("{:.70}...", text) : text));
    }
    if (evaluation.contains("text")) Print('\n' + ToString(evaluation["text"]));
    return EXIT_SUCCESS;
  }

 private:
  std::string path_;
  LoadOptions loading_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeInfoCommand() { return std::make_unique<InfoCommand>(); }

}  // namespace wordshard
