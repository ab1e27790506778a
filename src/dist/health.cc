#include "wordshard/dist/health.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "wordshard/kernels/rows.h"

namespace wordshard {
namespace {

constexpr std::uint64_t kSampledWords = 64;
constexpr std::uint64_t kFewestSampledWords = 20;  // A handful may lie on a line by right.
constexpr double kCollapsedAlignment = 0.7;
constexpr double kLeastFallOfLoss = 0.01;
// A corpus of few words, such as a graph's walks, is large enough once each has this many tokens.
constexpr std::uint64_t kEnoughTokensPerWord = 150;

bool HasCollapsed(const Hdf5File& model) {
  const std::vector<std::uint64_t> shape = model.Shape("vectors");
  if (shape[0] < kFewestSampledWords || shape[1] < 3) return false;
  Matrix sample(std::min(shape[0], kSampledWords), shape[1]);
  model.ReadRows("vectors", {.row_step = shape[0] / sample.rows()}, sample.view());
  return Alignment(sample.view()) > kCollapsedAlignment;
}

}  // namespace

double Alignment(ConstMatrixView vectors) {
  Matrix units = Matrix::CopyOf(vectors);
  NormalizeRows(units.view());
  double squares = 0;
  double pairs = 0;
  for (std::size_t i = 0; i < units.rows(); ++i) {
    for (std::size_t j = 0; j < i; ++j, ++pairs) {
      squares += std::pow(DotRows(units.row(i).data(), units.row(j).data(), vectors.stride()), 2);
    }
  }
  const double by_chance = 1 / static_cast<double>(vectors.columns());
  return (squares / pairs - by_chance) / (1 - by_chance);
}

std::vector<std::string> Ailments(const Hdf5File& model, const Recipe& recipe,
                                  std::uint64_t tokens) {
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
        "the vectors have collapsed: nearly all lie on one line, so their cosines mean little. {}",
        remedy));
  }
  const Method& method = recipe.method();
  if (tokens < method.fewest_tokens && tokens < kEnoughTokensPerWord * model.Shape("vectors")[0]) {
    std::string others;
    for (const Method& other : Methods()) {
      if (other.fewest_tokens <= tokens)
        others += (others.empty() ? ", or use " : " or ") + other.name;
    }
    ailments.push_back(fmt::format(
        "the corpus is too small for {}, which needs about {} tokens and has {}. Give more text, "
        "start from published vectors with --init{}.",
        method.name, method.fewest_tokens, tokens, others));
  }
  return ailments;
}

}  // namespace wordshard
