// The settings that decide what is learnt, grouped by the methods that use them.
#pragma once

#include <cstdint>
#include <limits>

#include "wordshard/base/options.h"
#include "wordshard/cooc/layering.h"

namespace wordshard {

struct CommonOptions {
  int dim = 300;
  int window = 0;
  int epochs = 0;
  double learning_rate = 0;
  std::int64_t seed = 1;

  void Declare(OptionSet& option) {
    option("dim", dim, {1, 100'000}, "Numbers in each vector.");
    option("window", window, {1, kWidestWindow},
           "Farthest context word, in tokens on each side. The default depends on the method.");
    option("epochs", epochs, {1, 100'000},
           "Passes over the corpus or counts. The default depends on the method.");
    option("learning-rate", learning_rate, {1e-9, 1e6},
           "The starting rate. The default depends on the method.");
    option("seed", seed, {0, std::numeric_limits<std::int64_t>::max()},
           "Decides every random draw.");
  }
};

struct PredictionOptions {
  enum class Loss { kNegative, kHierarchical };

  Loss loss = Loss::kNegative;
  int negative = 5;
  double sample = 1e-4;

  void Declare(OptionSet& option) {
    option.Choice("loss", loss, {"negative", "hierarchical"},
                  "Negative sampling or hierarchical softmax.");
    option("negative", negative, {1, 10'000}, "Negative samples for each prediction.");
    option("sample", sample, {0, 1}, "Thin out words more frequent than this; 0 keeps all.");
  }
};

struct NgramOptions {
  int min_ngram = 3;
  int max_ngram = 6;
  std::int64_t buckets = 2'000'000;

  void Declare(OptionSet& option) {
    option("min-ngram", min_ngram, {1, 32}, "Shortest n-gram, in characters.");
    option("max-ngram", max_ngram, {1, 32}, "Longest n-gram, in characters.");
    option("buckets", buckets, {1, 1'000'000'000},
           "Hash buckets for n-grams. Only those in use take memory.");
  }
};

struct GloveOptions {
  double x_max = 10;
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

  double initial_sum = 1e-6;
  double confidence_base = 0.1;
  double confidence_scale = 0.25;
  double confidence_exponent = 0.5;
  int fewest_steps = 8;
  Precision precision = Precision::kAuto;

  void Declare(OptionSet& option) {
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
