// Rates by use. One rate is too high for the rows that are used most and too low for the rest, so
// each row's steps are scaled by a pace of its own.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "wordshard/kernels/window_steps.h"
#include "wordshard/methods/method_options.h"
#include "wordshard/methods/row_lists.h"
#include "wordshard/methods/window_planner.h"

namespace wordshard {

// For each input row, how many positions of an epoch have it in their list.
[[nodiscard]] std::vector<float> InputUses(const InputLists& lists,
                                           std::span<const float> kept_counts, std::size_t rows);

// For each input row. The first `words` are the words' own, and any others are n-grams'.
[[nodiscard]] std::vector<float> InputPaces(std::span<const float> uses, std::size_t words,
                                            const MethodOptions& options);

// For all of CBOW's position weights alike.
[[nodiscard]] float PositionPace(double windows, const MethodOptions& options);

// The factor on the steps that a word gives its n-grams. A frequent word has its own row to learn
// with, and leaves them to the rare words that need them.
[[nodiscard]] float SayInNgrams(double word_uses, const MethodOptions& options);

// How many windows can take their steps from the same values of the inputs without overshooting.
// It is few where a row is in many positions' lists.
[[nodiscard]] double MostWindowsAtOnce(const InputLists& lists, std::span<const float> kept_counts,
                                       std::span<const float> uses, double rate);

[[nodiscard]] std::vector<OutputRule> OutputRules(std::span<const Labels> labels,
                                                  const MethodOptions& options);

// An epoch's loss while all vectors are zeros.
[[nodiscard]] double LossOfBiases(std::span<const Labels> labels,
                                  std::span<const OutputRule> rules);

}  // namespace wordshard
