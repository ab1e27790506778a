// The settings that decide what is learnt, grouped by the methods that use them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "wordshard/base/options.h"
#include "wordshard/cooc/layering.h"

namespace wordshard {

// The reference programs' values are also what a stored run used for any option that it lacks.
enum class Preset { kTuned, kReference };

// Marks an option that the preset will set. No option's range includes it.
inline constexpr int kOpen = -1;

template <class Value>
void SetIfOpen(Value& option, std::type_identity_t<Value> value) {
  if (option == static_cast<Value>(kOpen)) option = value;
}

// Up to three times as many, for a corpus so small that its rows would get too few steps.
[[nodiscard]] inline int EpochsForSize(int epochs, std::uint64_t tokens) {
  const double smallness = std::sqrt(4e6 / static_cast<double>(tokens + 1));
  return static_cast<int>(std::lround(epochs * std::clamp(smallness, 1.0, 3.0)));
}

struct CommonOptions {
  Preset preset = Preset::kTuned;
  int dim = 300;
  int window = kOpen;
  int epochs = kOpen;
  double learning_rate = kOpen;
  double start_radius = kOpen;
  std::int64_t seed = 1;

  void Declare(OptionSet& option) {
    option.Choice("preset", preset, {"tuned", "reference"},
                  "Sets the options that show no default: to ours, which follow the method and the "
                  "corpus's size, or to the reference programs'.");
    option("dim", dim, {1, 100'000}, "Numbers in each vector.");
    option("window", window, {1, kWidestWindow}, "Farthest context word, in tokens on each side.");
    option("epochs", epochs, {1, 100'000}, "Passes over the corpus or counts.");
    option("learning-rate", learning_rate, {1e-9, 1e6}, "The starting rate.");
    option("start-radius", start_radius, {1e-9, 10},
           "A vector's numbers start at random within this of zero.");
    option("seed", seed, {0, std::numeric_limits<std::int64_t>::max()},
           "Decides every random draw.");
  }
};

struct PredictionOptions {
  enum class Loss { kNegative, kHierarchical };
  enum class Bias { kNone, kPrior };
  enum class Centre { kNo, kYes };

  Loss loss = Loss::kNegative;
  int negative = 5;
  double sample = kOpen;
  double negative_exponent = kOpen;
  Bias output_bias = static_cast<Bias>(kOpen);
  double rate_exponent = kOpen;
  double weight_decay = kOpen;
  double context_share = kOpen;
  Centre centre = static_cast<Centre>(kOpen);

  void Declare(OptionSet& option) {
    option.Choice("loss", loss, {"negative", "hierarchical"},
                  "Negative sampling or hierarchical softmax.");
    option("negative", negative, {1, 10'000}, "Negative samples for each prediction.");
    option("sample", sample, {0, 1}, "Thin out words more frequent than this; 0 keeps all.");
    option("negative-exponent", negative_exponent, {0, 2},
           "Negatives are drawn by this power of their counts.");
    option.Choice("output-bias", output_bias, {"none", "prior"},
                  "With prior, each score starts from the log odds that the counts give.");
    option("rate-exponent", rate_exponent, {0, 1},
           "A row's rate falls with this power of how often it is used; 0 gives all one rate.");
    option("weight-decay", weight_decay, {0, 1}, "How strongly each pair shrinks its two vectors.");
    option("context-share", context_share, {0, 10},
           "How much of a word's context vector to add to its final vector.");
    option.Choice("centre", centre, {"no", "yes"}, "Subtract the final vectors' mean.");
  }
};

struct NgramOptions {
  int min_ngram = 3;
  int max_ngram = 6;
  std::int64_t buckets = 2'000'000;
  double own_row_rate = kOpen;
  double own_row_share = kOpen;

  void Declare(OptionSet& option) {
    option("min-ngram", min_ngram, {1, 32}, "Shortest n-gram, in characters.");
    option("max-ngram", max_ngram, {1, 32}, "Longest n-gram, in characters.");
    option("buckets", buckets, {1, 1'000'000'000},
           "Hash buckets for n-grams. Only those in use take memory.");
    option("own-row-rate", own_row_rate, {0, 100},
           "How much faster than an n-gram a word's own row learns.");
    option("own-row-share", own_row_share, {0.01, 100},
           "How much of that row the final vector keeps.");
  }
};

struct GloveOptions {
  double x_max = kOpen;
  double weight_exponent = 0.75;

  void Declare(OptionSet& option) {
    option("x-max", x_max, {1e-9, 1e12}, "The count from which a cell has full weight.");
    option("weight-exponent", weight_exponent, {0, 10}, "How weight falls below that count.");
  }
};

struct WoveOptions {
  enum class Positions { kUnsigned, kSigned };

  Positions positions = Positions::kUnsigned;
  bool split_dim = false;

  void Declare(OptionSet& option) {
    option.Choice("positions", positions, {"unsigned", "signed"},
                  "Pool left and right at each distance, or keep them apart.");
    option("split-dim", split_dim, "Share --dim among the positions, rather than give it to each.");
  }
};

struct SwivelOptions {
  enum class Precision { kAuto, kFloat32 };
  enum class Unseen { kSampled, kAll };

  Unseen unseen = static_cast<Unseen>(kOpen);
  double initial_sum = kOpen;
  double confidence_base = 0.1;
  double confidence_scale = 0.25;
  double confidence_exponent = 0.5;
  int fewest_steps = 8;
  Precision precision = Precision::kAuto;

  void Declare(OptionSet& option) {
    option.Choice("unseen", unseen, {"sampled", "all"},
                  "Take a sample of the pairs that were never seen, or all, which costs words^2.");
    option("initial-sum", initial_sum, {1e-20, 1e6}, "Where each AdaGrad sum starts.");
    option("confidence-base", confidence_base, {0, 1e6},
           "A cell's confidence is base + scale * count ^ exponent.");
    option("confidence-scale", confidence_scale, {0, 1e6}, "See --confidence-base.");
    option("confidence-exponent", confidence_exponent, {0, 2}, "See --confidence-base.");
    option("fewest-steps", fewest_steps, {1, 1000},
           "Repeat blocks until a word takes this many steps in an epoch. Small vocabularies need "
           "it.");
    option.Choice("precision", precision, {"auto", "float32"},
                  "With auto, products take bfloat16 inputs on a CPU that is faster so.");
  }
};

struct MethodOptions {
  CommonOptions common;
  PredictionOptions prediction;
  NgramOptions ngrams;
  CountingOptions counting;
  GloveOptions glove;
  WoveOptions wove;
  SwivelOptions swivel;

  void Declare(OptionSet& option) {
    option.Section("Training");
    common.Declare(option);
    option.Section("word2vec and fastText");
    prediction.Declare(option);
    option.Section("fastText");
    ngrams.Declare(option);
    option.Section("GloVe, WOVe and Swivel");
    counting.Declare(option);
    option.Section("GloVe and WOVe");
    glove.Declare(option);
    option.Section("WOVe");
    wove.Declare(option);
    option.Section("Swivel");
    swivel.Declare(option);
  }
};

}  // namespace wordshard
