// Turns a run of text into windows to train on: subsampling, window sizes, and what to predict.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "wordshard/kernels/window_steps.h"
#include "wordshard/methods/negative_sampler.h"
#include "wordshard/methods/row_lists.h"
#include "wordshard/methods/word2vec_options.h"
#include "wordshard/text/corpus.h"

namespace wordshard {

// min(1, sqrt(x) + x), where x is `sample` over the word's frequency.
[[nodiscard]] double KeepProbability(double frequency, double sample);

// How many windows have an output row with label 1, and with label 0.
struct Labels {
  double positive = 0;
  double negative = 0;
};

class WindowPlanner {
 public:
  // A group's windows then seldom share an input. A batch no larger shares no negatives.
  static constexpr double kMostGroups = 8;

  // One thread's buffers. `windows` points into the others and into the lists.
  struct Plan {
    std::vector<Window> windows;
    std::vector<Token> kept;
    std::vector<WordId> draws;  // With a batch, the negatives of its groups.
    std::vector<std::uint32_t> outputs;
  };

  WindowPlanner(std::span<const std::uint64_t> counts, int window,
                const PredictionOptions& options);

  void Fill(std::span<const Token> run, const InputLists& inputs, Rng& rng, Plan& plan) const;

  // Makes the plans CBOW's, for batches of at most so many windows.
  void UseBatches(double most_windows);
  [[nodiscard]] const std::optional<CbowBatch>& batch() const { return batch_; }
  // How many of a window's first outputs no recent window has used.
  [[nodiscard]] std::size_t cold_outputs() const;
  // What to expect of an epoch: how often each word is kept, and each output row's labels.
  [[nodiscard]] std::span<const float> kept_counts() const { return kept_counts_; }
  [[nodiscard]] std::vector<Labels> ExpectedLabels() const;

 private:
  void Subsample(std::span<const Token> run, Rng& rng, std::vector<Token>& kept) const;
  void DrawNegatives(Rng& rng, Plan& plan) const;
  void DrawForGroups(Rng& rng, Plan& plan) const;

  std::uint32_t window_;
  std::vector<std::uint32_t> radii_;
  std::size_t negatives_;
  std::size_t fresh_negatives_;
  std::vector<std::uint32_t> keep_thresholds_;  // Out of 2^31. The last serves all later words.
  std::vector<float> kept_counts_;
  std::optional<NegativeSampler> sampler_;  // Without it, `paths_` gives the outputs.
  RowLists paths_;
  std::optional<CbowBatch> batch_;
};

}  // namespace wordshard
