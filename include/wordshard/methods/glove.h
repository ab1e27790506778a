// GloVe, and WOVe, which is a GloVe fit for each distance with the vectors side by side.
#pragma once

#include <memory>

#include "wordshard/methods/block_method.h"
#include "wordshard/methods/method_options.h"
#include "wordshard/text/vocabulary.h"

namespace wordshard {

struct GloveOptions {
  double x_max = kOpen;
  double weight_exponent = kOpen;
  double cell_decay = kOpen;

  void Declare(OptionSet& option) {
    option("x-max", x_max, {1e-9, 1e12}, "The count from which a cell has full weight.");
    option("weight-exponent", weight_exponent, {0, 10}, "How weight falls below that count.");
    option("cell-decay", cell_decay, {0, 1}, "How strongly each cell shrinks its two vectors.");
    option.Hint("alpha", "--learning-rate (GloVe's exponent is --weight-exponent)");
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

void FillGloveDefaults(MethodOptions& options, std::uint64_t tokens);
void FillWoveDefaults(MethodOptions& options, std::uint64_t tokens);
[[nodiscard]] Settings SettledByWoveStart(const MethodOptions& options, Start start);
// Without split_dim, a distance's fit is the same at every window.
[[nodiscard]] bool WoveHoldsNarrower(const MethodOptions& options);
void WriteNarrowerWove(const Hdf5File& wide, int window, Hdf5File& narrow);

// The vocabulary must outlive the method.
[[nodiscard]] std::unique_ptr<BlockMethod> MakeGlove(const MethodOptions& options,
                                                     const Vocabulary& vocabulary, Start start);
[[nodiscard]] std::unique_ptr<BlockMethod> MakeWove(const MethodOptions& options,
                                                    const Vocabulary& vocabulary, Start start);

}  // namespace wordshard
