// Swivel: fits pointwise mutual information, with a soft hinge on the pairs that were never seen.
#pragma once

#include <memory>

#include "wordshard/methods/block_method.h"
#include "wordshard/methods/method_options.h"
#include "wordshard/text/vocabulary.h"

namespace wordshard {

struct SwivelOptions {
  enum class Precision { kAuto, kFloat32 };
  enum class Unseen { kSampled, kAll };

  Unseen unseen = static_cast<Unseen>(kOpen);
  double initial_sum = kOpen;
  double confidence_base = kOpen;
  double confidence_scale = kOpen;
  double confidence_exponent = 0.5;
  double length_penalty = kOpen;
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
    option("length-penalty", length_penalty, {0, 1000},
           "The loss gains half of this times each vector's squared length. Not with --init.");
    option("fewest-steps", fewest_steps, {1, 1000},
           "Repeat blocks until a word takes this many steps in an epoch. Small vocabularies need "
           "it.");
    option.Choice("precision", precision, {"auto", "float32"},
                  "With auto, products take bfloat16 inputs on a CPU that is faster so.");
  }
};

void FillSwivelDefaults(MethodOptions& options, std::uint64_t tokens);

// The vocabulary must outlive the method.
[[nodiscard]] std::unique_ptr<BlockMethod> MakeSwivel(const MethodOptions& options,
                                                      const Vocabulary& vocabulary, Start start);

}  // namespace wordshard
