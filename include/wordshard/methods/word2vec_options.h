// The options of word2vec and fastText.
#pragma once

#include <cstdint>

#include "wordshard/methods/method_options.h"

namespace wordshard {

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
    option.Hint("cbow", "--method cbow or --method skipgram");
    option.Hint("sg", "--method skipgram or --method cbow");
    option.Hint("hs", "--loss hierarchical");
    option.Hint("neg", "--negative");
    option.Hint("negative=0", "--loss hierarchical for no negatives");
    option.Hint("t", "--sample");
  }
};

struct PositionOptions {
  double position_rate = 1;

  void Declare(OptionSet& option) {
    option("position-rate", position_rate, {0, 100},
           "How much faster than other rows that are used as often the positions' weights learn.");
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
    option.Hint("bucket", "--buckets");
    for (const char* flag : {"minn", "min-n"}) option.Hint(flag, "--min-ngram");
    for (const char* flag : {"maxn", "max-n"}) option.Hint(flag, "--max-ngram");
  }
};

}  // namespace wordshard
