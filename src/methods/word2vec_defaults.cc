// The values that word2vec and fastText take for the options that are left open.
#include <algorithm>
#include <cmath>

#include "methods/word2vec_rows.h"
#include "wordshard/base/error.h"
#include "wordshard/base/strings.h"
#include "wordshard/methods/word2vec.h"

namespace wordshard {
namespace {

using Bias = PredictionOptions::Bias;
using Centre = PredictionOptions::Centre;

void FillReference(Word2VecVariant variant, MethodOptions& options) {
  auto& prediction = options.Of<PredictionOptions>();
  auto& ngrams = options.Of<NgramOptions>();
  SetIfOpen(options.common.epochs, 5);
  SetIfOpen(options.common.learning_rate, variant.cbow || variant.subwords ? 0.05 : 0.025);
  SetIfOpen(prediction.sample, 1e-4);
  SetIfOpen(prediction.negative_exponent, variant.subwords ? 0.5 : 0.75);
  SetIfOpen(prediction.output_bias, Bias::kNone);
  SetIfOpen(prediction.rate_exponent, 0);
  SetIfOpen(prediction.weight_decay, 0);
  SetIfOpen(options.common.start_radius, 1.0 / options.common.dim);
  SetIfOpen(prediction.context_share, 0);
  SetIfOpen(prediction.centre, Centre::kNo);
  SetIfOpen(ngrams.own_row_rate, 1);
  SetIfOpen(ngrams.own_row_share, 1);
}

struct Tuning {
  double learning_rate;
  double start_radius;
  double context_share;
};

Tuning TuningOf(Word2VecVariant variant) {
  if (variant.subwords) return variant.cbow ? Tuning{0.08, 0.1, 0.45} : Tuning{0.032, 0.1, 0.1};
  return variant.cbow ? Tuning{0.09, 0.1, 1} : Tuning{0.035, 0.04, 0.2};
}

void FillTuned(Word2VecVariant variant, MethodOptions& options, std::uint64_t tokens) {
  auto& prediction = options.Of<PredictionOptions>();
  auto& ngrams = options.Of<NgramOptions>();
  const Tuning tuning = TuningOf(variant);
  const bool tree = prediction.loss == PredictionOptions::Loss::kHierarchical;
  if (variant.cbow && variant.subwords && !tree && options.common.dim < 200) {
    // Few dimensions cannot hold both meanings and word forms, and the forms are its strength.
    SetIfOpen(options.common.learning_rate, 0.06);
    SetIfOpen(prediction.weight_decay, 0);
    SetIfOpen(prediction.context_share, 0.2);
    SetIfOpen(ngrams.own_row_rate, 2);
  }
  // Plain skip-gram takes the longest steps, and more epochs only fit a small corpus's noise.
  const bool needs_steps = variant.cbow || variant.subwords;
  const auto size = static_cast<double>(tokens + 1);
  // Decay drops the directions that are weaker than the noise in the counts, which falls so.
  const double noise = std::min(3.0, std::sqrt(16e6 / size));
  // In millionths. Word forms lie along weak directions, and a tree overfits sooner.
  const double decay = variant.cbow && variant.subwords && !tree ? 250 : 500;
  SetIfOpen(options.common.epochs, needs_steps ? EpochsForSize(5, tokens) : 5);
  // A run of under five epochs must get going sooner, unless its corpus makes up for them.
  const double haste = std::max(1.0, std::min(5.0, 85e6 / size) / options.common.epochs);
  // N-grams and trees gain only from the wider start.
  const double plain_haste = variant.subwords || tree ? 1 : haste;
  const auto rounded = [](double value) { return std::round(value * 1e3) / 1e3; };
  // Rare words keep much of their start, so its length has a limit.
  const double widest = 3.8 / std::sqrt(std::max(options.common.dim, 300));
  const double rate = tuning.learning_rate * std::pow(plain_haste, 0.2);
  SetIfOpen(options.common.learning_rate, rounded(rate / (variant.cbow && tree ? 2 : 1)));
  SetIfOpen(options.common.start_radius,
            rounded(std::max(tuning.start_radius,
                             std::min(tuning.start_radius * std::pow(haste, 0.9), widest))));
  // However small the corpus, a word that it has only a few dozen times is never thinned out.
  SetIfOpen(prediction.sample, std::clamp(std::round(16e4 / size) / 1e4, 1e-4, 1.0));
  SetIfOpen(prediction.negative_exponent, 0.75);
  SetIfOpen(prediction.output_bias, Bias::kPrior);
  SetIfOpen(prediction.rate_exponent, 0.4);
  SetIfOpen(prediction.weight_decay,
            std::round(decay * std::max(noise, std::sqrt(plain_haste))) / 1e6);
  // Early in training, a word's context vector knows much that its own does not.
  SetIfOpen(prediction.context_share, rounded(std::max(tuning.context_share, plain_haste / 10)));
  SetIfOpen(prediction.centre, Centre::kYes);
  SetIfOpen(ngrams.own_row_rate, 4);
  SetIfOpen(ngrams.own_row_share, 0.5);
}

}  // namespace

void FillWord2VecDefaults(Word2VecVariant variant, MethodOptions& options, std::uint64_t tokens) {
  auto& prediction = options.Of<PredictionOptions>();
  SetIfOpen(options.common.window, 5);
  if (prediction.loss == PredictionOptions::Loss::kHierarchical) {
    SetIfOpen(prediction.context_share, 0);
    if (prediction.context_share > 0) {
      throw Error(
          "--context-share needs --loss negative: a tree has no context vector for a word.");
    }
  }
  if (options.common.preset == Preset::kReference) return FillReference(variant, options);
  FillTuned(variant, options, tokens);
}

Settings SettledByWord2VecStart(const MethodOptions& options, Start start) {
  const Model& model = *start.model;
  // New words must join the old ones' space, and a word that the text lacks must not move.
  Settings settled = {{"centre", "no"}, {"own_row_share", 1.0}};
  if (OutputsCarryOver(model, options.Of<PredictionOptions>())) {
    settled["context_share"] = ParseNumber<double>(model.setting("context_share")).value_or(0);
    settled["output_bias"] = model.setting("output_bias") == "prior" ? "prior" : "none";
  } else if (!start.frozen) {
    settled["context_share"] = 0.0;
  }
  if (!model.subwords) return settled;
  const NgramRule& rule = model.subwords->index.rule;
  settled["min_ngram"] = std::int64_t{rule.shortest};
  settled["max_ngram"] = std::int64_t{rule.longest};
  settled["own_row_share"] = ParseNumber<double>(model.setting("own_row_share")).value_or(1);
  settled["buckets"] = rule.buckets;
  return settled;
}

}  // namespace wordshard
