#include "training/health.h"

#include <fmt/format.h>

#include <algorithm>

#include "wordshard/kernels/rows.h"

namespace wordshard {
namespace {

constexpr std::uint64_t kSampledWords = 64;
constexpr std::uint64_t kFewestSampledWords = 20;  // A handful may be alike by right.
constexpr double kCollapsedCosine = 0.85;
constexpr double kLeastFallOfLoss = 0.01;
// A corpus of few words, such as a graph's walks, is large enough once each has this many tokens.
constexpr std::uint64_t kEnoughTokensPerWord = 150;

bool HasCollapsed(const Hdf5File& model) {
  const std::vector<std::uint64_t> shape = model.Shape("vectors");
  if (shape[0] < kFewestSampledWords || shape[1] < 3) return false;
  Matrix sample(std::min(shape[0], kSampledWords), shape[1]);
  model.ReadRows("vectors", {.row_step = shape[0] / sample.rows()}, sample.view());
  NormalizeRows(sample.view());
  // The mean of the cosines is the squared length of the mean.
  Matrix mean(1, sample.columns());
  float* const sum = mean.view().data();
  const std::size_t width = mean.view().stride();
  for (std::size_t row = 0; row < sample.rows(); ++row) {
    AddScaledRow(1 / static_cast<float>(sample.rows()), sample.row(row).data(), sum, width);
  }
  return DotRows(sum, sum, width) > kCollapsedCosine;
}

}  // namespace

std::vector<std::string> Ailments(const Hdf5File& model, const Recipe& recipe, std::uint64_t tokens,
                                  Start start) {
  const char* remedy = recipe.options.common.preset == Preset::kTuned
                           ? "Raise --epochs or --learning-rate, or give more text."
                           : "Use --preset tuned, raise --epochs, or give more text.";
  std::vector<std::string> ailments;
  const double loss = model.ReadArray<double>("loss").back();
  const double untrained = std::get<double>(model.ReadAttributes("loss").at("untrained"));
  if (loss >= (1 - kLeastFallOfLoss) * untrained) {
    ailments.push_back(fmt::format(
        "the model has learnt nothing: its loss is {:.3g}, and an untrained one's {:.3g}. {}", loss,
        untrained, remedy));
  }
  if (HasCollapsed(model)) {
    ailments.push_back(fmt::format(
        "the vectors have collapsed: nearly all point one way, so their cosines mean little. {}",
        remedy));
  }
  if (start.frozen && model.Shape("vectors")[0] == start.model->vocabulary.size()) {
    ailments.emplace_back(
        "the text has no new word, so no vector has changed. Lower --min-count, or leave out "
        "--freeze.");
  }
  const Method& method = recipe.method();
  if (start.model == nullptr && tokens < method.fewest_tokens &&
      tokens < kEnoughTokensPerWord * model.Shape("vectors")[0]) {
    const auto other =
        std::ranges::find_if(Methods(), [&](const Method& m) { return m.fewest_tokens <= tokens; });
    const std::string others =
        other == Methods().end() ? "" : ", or use " + other->name + ", which needs less";
    ailments.push_back(fmt::format(
        "the corpus is too small for {}, which needs about {} tokens and has {}. Give more text, "
        "or start from published vectors with --init{}.",
        method.name, method.fewest_tokens, tokens, others));
  }
  return ailments;
}

}  // namespace wordshard
