// The independent answer for WindowTrainer.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "support/matrices.h"
#include "wordshard/kernels/instruction_set.h"
#include "wordshard/kernels/window_steps.h"

namespace wordshard {

using Rows = std::span<const std::uint32_t>;
using Inputs = std::span<const InputRow>;
using Vector = std::vector<float>;

inline void AddScaled(double scale, std::span<const float> from, std::span<float> to) {
  for (std::size_t k = 0; k < to.size(); ++k) to[k] += static_cast<float>(scale * from[k]);
}

inline Vector Times(std::span<const float> a, std::span<const float> b) {
  Vector product(a.size());
  std::ranges::transform(a, b, product.begin(), std::multiplies());
  return product;
}

inline bool MultipliesPairs() {
#ifdef __x86_64__
  return InstructionSet().starts_with("AVX3") && __builtin_cpu_supports("avx512bf16");
#else
  return false;
#endif
}

// The step as its documentation gives it, one number at a time.
struct Oracle {
  Matrix inputs;
  Matrix outputs;
  WindowTrainer::Setup setup;
  float rate;
  Vector input_curvature = Vector(inputs.rows());
  Vector output_curvature = Vector(outputs.rows());
  double loss = 0;

  struct Mean {
    Vector value;
    Vector start;
  };
  std::map<std::size_t, Mean> means;

  bool cuts = setup.pair_operands && MultipliesPairs();

  [[nodiscard]] float Operand(float value) const {
    return cuts ? std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) >> 16 << 16) : value;
  }
  [[nodiscard]] Vector Operands(std::span<const float> row) const {
    Vector operands(row.begin(), row.end());
    for (float& value : operands) value = Operand(value);
    return operands;
  }

  // Returns each input's curvature.
  Vector Predict(std::span<const std::span<float>> group, std::span<const float> paces,
                 Rows all_outputs, Rows skipped = {}) {
    Vector curvatures(group.size());
    for (std::size_t first = 0; first < all_outputs.size(); first += kStepOutputs) {
      const Rows targets =
          all_outputs.subspan(first, std::min(kStepOutputs, all_outputs.size() - first));
      const Matrix old = Matrix::CopyOf(outputs.view());
      Vector gains;
      for (std::size_t i = 0; i < group.size(); ++i) {
        for (const std::uint32_t target : targets) {
          const std::uint32_t row = target & ~kPositive;
          const auto [pace, bias] = setup.output_rules[row];
          const double score = bias + PlainDot(Operands(group[i]), Operands(old.row(row)));
          const double p = !skipped.empty() && skipped[i] == row ? 0 : 1 / (1 + std::exp(-score));
          gains.push_back(static_cast<float>(rate * ((target >= kPositive ? 1 : 0) - p)));
          loss -= std::log(target >= kPositive ? p : 1 - p);
          curvatures[i] += static_cast<float>(rate * p * (1 - p));
          output_curvature[row] += static_cast<float>(pace * rate * p * (1 - p));
        }
      }
      auto gain = gains.begin();
      for (std::size_t i = 0; i < group.size(); ++i) {
        const Vector before = Operands(group[i]);
        std::map<std::uint32_t, float> output_gains;
        for (const std::uint32_t target : targets) {
          const std::uint32_t row = target & ~kPositive;
          AddScaled(Operand(*gain * paces[i]), Operands(old.row(row)), group[i]);
          output_gains[row] += *gain++ * setup.output_rules[row].pace;
        }
        for (const auto& [row, sum] : output_gains)
          AddScaled(Operand(sum), before, outputs.row(row));
      }
    }
    return curvatures;
  }

  std::span<const Window> windows;

  std::span<float> VectorAt(std::size_t i) {
    return means.contains(i) ? means[i].value : inputs.row(windows[i].input_rows[0].row);
  }
  [[nodiscard]] float PaceAt(std::size_t i) const { return MeanPace(windows[i].input_rows); }
  [[nodiscard]] std::vector<std::size_t> Neighbors(std::size_t center) const {
    std::vector<std::size_t> positions;
    for (auto i = center - windows[center].before; i <= center + windows[center].after; ++i) {
      if (i != center) positions.push_back(i);
    }
    return positions;
  }
  void AddCurvature(std::size_t i, float curvature) {
    for (const auto [row, pace] : windows[i].input_rows) input_curvature[row] += pace * curvature;
  }

  void Enter(std::size_t i) {
    const Inputs rows = windows[i].input_rows;
    if (rows.size() == 1) return;
    Vector mean(inputs.columns());
    for (const auto [row, pace] : rows)
      AddScaled(1.0 / static_cast<double>(rows.size()), inputs.row(row), mean);
    means[i] = {mean, mean};
  }
  void Leave(std::size_t i) {
    if (!means.contains(i)) return;
    auto& [change, start] = means[i];
    AddScaled(-1, start, change);
    for (const auto [row, pace] : windows[i].input_rows)
      AddScaled(pace / PaceAt(i), change, inputs.row(row));
  }

  void Decay(std::size_t center, Rows negatives) {
    const std::vector<std::size_t> neighbors = Neighbors(center);
    if (center % kDecayInterval != 0 || neighbors.empty()) return;
    const auto shrink = [&](std::span<float> row, float pace, std::size_t pairs) {
      for (float& value : row)
        value /= 1 + setup.weight_decay * rate * pace * static_cast<float>(kDecayInterval * pairs);
    };
    for (const std::size_t i : neighbors)
      shrink(VectorAt(i), PaceAt(i), windows[center].outputs.size() + negatives.size());
    for (const Rows rows : {windows[center].outputs, negatives}) {
      for (const std::uint32_t output : rows) {
        const std::uint32_t row = output & ~kPositive;
        shrink(outputs.row(row), setup.output_rules[row].pace, setup.cbow ? 1 : neighbors.size());
      }
    }
  }

  void TrainSkipGram() {
    const std::size_t reach = setup.reach;
    for (std::size_t front = 0; front < windows.size() + 2 * reach; ++front) {
      if (front < windows.size()) Enter(front);
      if (const std::size_t center = front - reach; center < windows.size()) {
        const std::vector<std::size_t> neighbors = Neighbors(center);
        for (std::size_t first = 0; first < neighbors.size(); first += kStepInputs) {
          std::vector<std::span<float>> group;
          Vector paces;
          for (auto n = first; n < std::min(first + kStepInputs, neighbors.size()); ++n) {
            group.push_back(VectorAt(neighbors[n]));
            paces.push_back(PaceAt(neighbors[n]));
          }
          const Vector curvatures = Predict(group, paces, windows[center].outputs);
          for (std::size_t n = 0; n < group.size(); ++n)
            AddCurvature(neighbors[first + n], curvatures[n]);
        }
        Decay(center, {});
      }
      if (front >= 2 * reach) Leave(front - 2 * reach);
    }
  }

  // Of each distance. Without position weights they are ones.
  std::vector<Vector> weights{2 * setup.reach, Vector(inputs.columns(), 1)};
  std::vector<Vector> weight_steps{2 * setup.reach, Vector(inputs.columns())};
  [[nodiscard]] std::size_t RowOf(std::size_t center, std::size_t i) const {
    return setup.reach + i - center - (i > center ? 1 : 0);
  }
  // Reads `trained` before the run, and gives it the steps after it.
  void TrainWithWeights(MatrixView trained, std::span<const Window> text, Rows negatives) {
    const auto column_mean = [&](const std::vector<Vector>& rows, std::size_t k) {
      double sum = 0;
      for (std::size_t row = 0; row < rows.size(); ++row) sum += rows[row][k] * weights[row][k];
      return static_cast<float>(sum / static_cast<double>(rows.size()));
    };
    for (std::size_t row = 0; row < trained.rows(); ++row)
      std::ranges::copy(trained.row(row), weights[row].begin());
    for (std::size_t k = 0; k < trained.columns(); ++k) {
      const float size = std::sqrt(column_mean(weights, k));
      for (Vector& row : weights) row[k] /= size;
    }
    Train(text, negatives);
    for (std::size_t k = 0; k < trained.columns(); ++k) {
      for (std::size_t row = 0; row < trained.rows(); ++row) {
        trained.row(row)[k] +=
            setup.position_pace *
            (weight_steps[row][k] - column_mean(weight_steps, k) * weights[row][k]);
      }
    }
  }

  Vector MeanOf(std::size_t center) {
    double rows = 0;
    for (const std::size_t i : Neighbors(center))
      rows += static_cast<double>(windows[i].input_rows.size());
    Vector mean(inputs.columns());
    for (const std::size_t i : Neighbors(center)) {
      AddScaled(static_cast<double>(windows[i].input_rows.size()) / rows,
                Times(VectorAt(i), weights[RowOf(center, i)]), mean);
    }
    return mean;
  }

  // Turns the group's means into their changes. Each window's first output is scored first, in
  // whole floats, and takes its step last.
  void TrainGroup(const std::vector<std::size_t>& centers, std::map<std::size_t, Vector>& batch,
                  Rows negatives) {
    std::vector<Vector> trained;
    std::vector<std::uint32_t> targets;
    Vector gains;
    for (const std::size_t center : centers) {
      const bool label = windows[center].outputs[0] >= kPositive;
      const std::uint32_t row = targets.emplace_back(windows[center].outputs[0] & ~kPositive);
      const auto [pace, bias] = setup.output_rules[row];
      const double p =
          1 /
          (1 + std::exp(-bias - PlainDot(trained.emplace_back(batch[center]), outputs.row(row))));
      gains.push_back(static_cast<float>(rate * ((label ? 1 : 0) - p)));
      loss -= std::log(label ? p : 1 - p);
      const auto curvature = static_cast<float>(rate * p * (1 - p));
      output_curvature[row] += pace * curvature;
      for (const std::size_t i : Neighbors(center)) AddCurvature(i, curvature);
    }
    const std::vector<std::span<float>> group(trained.begin(), trained.end());
    const Vector paces(group.size(), 1);
    Vector own_curvatures;
    for (std::size_t n = 0; n < group.size(); ++n) {
      own_curvatures.push_back(Predict(std::span(group).subspan(n, 1), paces,
                                       windows[centers[n]].outputs.subspan(1))[0]);
    }
    const Vector curvatures = Predict(group, paces, negatives, targets);
    for (std::size_t n = 0; n < group.size(); ++n) {
      for (const std::size_t i : Neighbors(centers[n]))
        AddCurvature(i, own_curvatures[n] + curvatures[n]);
      Vector& mean = batch[centers[n]];
      AddScaled(-1, mean, trained[n]);
      AddScaled(gains[n], outputs.row(targets[n]), trained[n]);
      AddScaled(gains[n] * setup.output_rules[targets[n]].pace, mean, outputs.row(targets[n]));
      mean = trained[n];
    }
  }

  void TrainCbow(CbowBatch shape, Rows negatives) {
    std::size_t entered = 0;
    std::size_t left = 0;
    for (std::size_t begin = 0; begin < windows.size(); begin += shape.windows()) {
      const std::size_t end = std::min(begin + shape.windows(), windows.size());
      const auto negatives_of = [&](std::size_t center) {
        return negatives.subspan((begin / shape.members + center % shape.groups) * shape.negatives,
                                 shape.negatives);
      };
      while (left + setup.reach < begin) Leave(left++);
      while (entered < std::min(end + setup.reach, windows.size())) Enter(entered++);
      std::map<std::size_t, Vector> batch;
      std::vector<std::vector<std::size_t>> groups(shape.groups);
      for (std::size_t center = begin; center < end; ++center) {
        if (Neighbors(center).empty()) continue;
        batch[center] = MeanOf(center);
        groups[center % shape.groups].push_back(center);
      }
      for (const auto& centers : groups) {
        if (!centers.empty()) TrainGroup(centers, batch, negatives_of(centers[0]));
      }
      for (const auto& [center, change] : batch) {
        for (const std::size_t i : Neighbors(center)) {
          AddScaled(center % kPositionWeightInterval == 0 ? kPositionWeightInterval : 0,
                    Times(change, VectorAt(i)), weight_steps[RowOf(center, i)]);
          AddScaled(PaceAt(i), Times(change, weights[RowOf(center, i)]), VectorAt(i));
        }
      }
      for (std::size_t center = begin; center < end; ++center) Decay(center, negatives_of(center));
    }
    while (left < entered) Leave(left++);
  }

  void Train(std::span<const Window> text, Rows negatives) {
    windows = text;
    setup.cbow ? TrainCbow(*setup.cbow, negatives) : TrainSkipGram();
  }
};

}  // namespace wordshard
