// Orthogonal Procrustes: turns one set of vectors to lie as near as it can to another.
#pragma once

#include <span>
#include <string>

#include "wordshard/base/matrix.h"
#include "wordshard/compare/shared_words.h"
#include "wordshard/model/model.h"

namespace wordshard {

// The orthogonal R, which may reflect too, that makes the squares of source R - target least.
[[nodiscard]] Matrix BestRotation(ConstMatrixView source, ConstMatrixView target, int threads);
void Rotate(MatrixView rows, ConstMatrixView rotation, int threads);

struct Alignment {
  Model model;  // The source with all its rows rotated: those of n-grams and contexts too.
  std::size_t anchors = 0;
  double mean_cosine = 0;  // Between an anchor's rotated vector and the target's.
};

// With no `anchors`, every shared word is one. Says which anchors a model lacks.
[[nodiscard]] Alignment Align(const NamedModel& source, const NamedModel& target,
                              std::span<const std::string> anchors, int threads);

}  // namespace wordshard
