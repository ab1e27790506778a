// Correlations. Each is NaN with fewer than two values or a constant column.
#pragma once

#include <span>

namespace wordshard {

[[nodiscard]] double Pearson(std::span<const double> x, std::span<const double> y);
// Pearson on ranks, where ties share their mean rank.
[[nodiscard]] double Spearman(std::span<const double> x, std::span<const double> y);

}  // namespace wordshard
