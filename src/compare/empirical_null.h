// Learns from the bulk of the words how far an unchanged word moves, and finds those that moved
// more.
#pragma once

#include <span>
#include <vector>

namespace wordshard {

// Below this, a cosine distance between floats is rounding.
inline constexpr double kLeastDistance = 1e-5;

struct Surprise {
  double expected = 0;  // The median change of unchanged words of this noise and rank.
  double score = 0;     // Standard normal, for an unchanged word.
  double q_value = 1;   // The lowest false discovery rate at which the word is called changed.
};

// Each argument has an entry for each word.
[[nodiscard]] std::vector<Surprise> JudgeChanges(std::span<const double> changes,
                                                 std::span<const double> noise,
                                                 std::span<const double> ranks);

}  // namespace wordshard
