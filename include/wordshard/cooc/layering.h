// Which co-occurrence matrices to count, as weighted sums of the pairs at each distance.
#pragma once

#include <cstdint>
#include <vector>

#include "wordshard/base/options.h"

namespace wordshard {

inline constexpr int kWidestWindow = 1000;

// Counts are whole multiples of 1 / kCountUnit, so their sums are exact in any order. The unit is
// divisible by every distance up to 22; beyond that, 1 / distance is rounded in its seventh digit.
inline constexpr std::uint64_t kCountUnit = 232'792'560;

enum class Weighting { kHarmonic, kFlat };

struct CountingOptions {
  Weighting weighting = Weighting::kHarmonic;
  int block_size = 4096;

  void Declare(OptionSet& option) {
    option.Choice("weighting", weighting, {"harmonic", "flat"},
                  "A pair counts 1 / distance, or 1.");
    option("block-size", block_size, {1, 65'536}, "Words on each side of a block of the matrix.");
  }
};

// A pair at one distance adds `weight` to a layer's cell (earlier word, later word), and, if the
// layers are symmetric, to its mirror too.
struct Layering {
  struct Term {
    std::size_t layer = 0;
    std::uint64_t weight = 0;
  };
  std::vector<Term> by_distance;  // From distance 1.
  bool symmetric = true;

  // One symmetric layer.
  [[nodiscard]] static Layering Summed(int window, Weighting weighting);
  // A layer for each distance.
  [[nodiscard]] static Layering Separate(int window, Weighting weighting, bool symmetric);

  [[nodiscard]] std::size_t window() const { return by_distance.size(); }
  [[nodiscard]] std::size_t layers() const { return by_distance.back().layer + 1; }
  // That one token is the row of.
  [[nodiscard]] std::size_t pairs() const { return window() * (symmetric ? 2 : 1); }
};

}  // namespace wordshard
