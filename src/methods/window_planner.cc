#include "wordshard/methods/window_planner.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace wordshard {
namespace {

// Each negative that is drawn serves this many windows while its row is in the cache.
constexpr std::size_t kUsesOfADraw = 5;

}  // namespace

double KeepProbability(double frequency, double sample) {
  if (sample == 0 || frequency == 0) return 1;
  return std::min(1.0, std::sqrt(sample / frequency) + sample / frequency);
}

WindowPlanner::WindowPlanner(std::span<const std::uint64_t> counts, int window,
                             const PredictionOptions& options)
    : window_(window),
      negatives_(options.negative),
      fresh_negatives_(DivideRoundingUp(negatives_, kUsesOfADraw)) {
  const auto total = static_cast<double>(std::reduce(counts.begin(), counts.end()));
  for (const std::uint64_t count : counts) {
    const double keep = KeepProbability(static_cast<double>(count) / total, options.sample);
    keep_thresholds_.push_back(static_cast<std::uint32_t>(keep * 0x1p31));
    kept_counts_.push_back(static_cast<float>(keep * static_cast<double>(count)));
  }
  // Rare words come last and are all kept, so one entry serves them, and the table stays in the
  // cache.
  while (keep_thresholds_.size() > 1 && keep_thresholds_.back() == keep_thresholds_.end()[-2]) {
    keep_thresholds_.pop_back();
  }
  for (std::uint32_t turn = 0; turn < window_; ++turn) {  // Narrow and wide ones alternate.
    radii_.push_back(turn % 2 == 0 ? 1 + turn / 2 : window_ - turn / 2);
  }
  if (options.loss == PredictionOptions::Loss::kNegative) {
    sampler_.emplace(counts, options.negative_exponent);
  } else {
    paths_ = HuffmanPaths(counts);
  }
}

void WindowPlanner::UseBatches(double most_windows) {
  const double members = std::clamp<double>(most_windows / kMostGroups, 1, CbowBatch::kMostMembers);
  batch_ = {.groups = static_cast<std::size_t>(std::clamp(most_windows, 1.0, kMostGroups)),
            .members = static_cast<std::size_t>(members),
            .negatives = sampler_ ? negatives_ : 0};
}

void WindowPlanner::Subsample(std::span<const Token> run, Rng& rng,
                              std::vector<Token>& kept) const {
  kept.resize(run.size());
  std::size_t count = 0;
  Token line_flag = kLineStart;
  const auto last = static_cast<WordId>(keep_thresholds_.size() - 1);
  for (const Token token : run) {  // Without a branch, as the choice is random.
    const std::uint32_t threshold = keep_thresholds_[std::min(WordOf(token), last)];
    const std::uint32_t keep = (rng.Next() >> 33) < threshold ? 1 : 0;
    kept[count] = token | line_flag;
    line_flag = kept[count] & kLineStart & (keep - 1);
    count += keep;
  }
  kept.resize(count);
}

void WindowPlanner::DrawNegatives(Rng& rng, Plan& plan) const {
  // The windows that share a draw are too far apart to share an input, so each input still meets
  // independent negatives.
  const std::size_t gap = (2 * window_ + 1) * fresh_negatives_;
  const std::size_t history = (kUsesOfADraw - 1) * gap;
  plan.draws.resize(history + plan.windows.size() * fresh_negatives_);
  for (WordId& draw : plan.draws) draw = sampler_->Draw(rng);

  const std::size_t windows = plan.windows.size();
  const std::size_t stride = 1 + negatives_;
  plan.outputs.resize(windows * stride);
  for (std::size_t n = 0; n < negatives_; ++n) {
    const std::size_t first = history - n / fresh_negatives_ * gap + n % fresh_negatives_;
    for (std::size_t i = 0; i < windows; ++i) {
      plan.outputs[i * stride + 1 + n] = plan.draws[first + i * fresh_negatives_];
    }
  }
  for (std::size_t i = 0; i < windows; ++i) {
    const WordId target = WordOf(plan.kept[i]);
    std::uint32_t* const first = &plan.outputs[i * stride];
    *first = target | kPositive;
    plan.windows[i].outputs = {first, std::remove(first + 1, first + stride, target)};
  }
}

void WindowPlanner::DrawForGroups(Rng& rng, Plan& plan) const {
  const std::size_t windows = plan.windows.size();
  plan.draws.resize(DivideRoundingUp(windows, batch_->windows()) * batch_->groups * negatives_);
  for (WordId& draw : plan.draws) draw = sampler_->Draw(rng);
  plan.outputs.resize(windows);
  for (std::size_t i = 0; i < windows; ++i) {
    plan.outputs[i] = WordOf(plan.kept[i]) | kPositive;
    plan.windows[i].outputs = {&plan.outputs[i], 1};
  }
}

void WindowPlanner::Fill(std::span<const Token> run, const InputLists& inputs, Rng& rng,
                         Plan& plan) const {
  Subsample(run, rng, plan.kept);
  const std::vector<Token>& kept = plan.kept;
  plan.windows.resize(kept.size());
  // A loop without branches, so that its cache misses overlap.
  for (std::size_t i = 0; i < kept.size(); ++i) {
    plan.windows[i].input_rows = inputs[WordOf(kept[i])];
    __builtin_prefetch(plan.windows[i].input_rows.data());
  }
  // Radii take turns from a random start. Each is then as likely as if it were drawn, and the CPU
  // can foresee the step's loops.
  std::size_t turn = rng.Below(window_);
  for (std::size_t begin = 0, end = 0; begin < kept.size(); begin = end) {
    for (++end; end < kept.size() && !StartsLine(kept[end]);) ++end;
    for (std::size_t i = begin; i < end; ++i) {
      turn = turn + 1 < window_ ? turn + 1 : 0;
      const std::size_t radius = radii_[turn];
      Window& window = plan.windows[i];
      window.before = static_cast<std::uint16_t>(std::min(radius, i - begin));
      window.after = static_cast<std::uint16_t>(std::min(radius, end - 1 - i));
      if (!sampler_) window.outputs = paths_[WordOf(kept[i])];
    }
  }
  if (sampler_ && batch_) DrawForGroups(rng, plan);
  if (sampler_ && !batch_) DrawNegatives(rng, plan);
}

std::size_t WindowPlanner::cold_outputs() const {
  constexpr std::size_t kColdTreeNodes = 4;  // Those nearest the leaf.
  return sampler_ ? 1 + fresh_negatives_ : kColdTreeNodes;
}

std::vector<Labels> WindowPlanner::ExpectedLabels() const {
  std::vector<Labels> labels(kept_counts_.size());
  const double draws =
      static_cast<double>(negatives_) * std::reduce(kept_counts_.begin(), kept_counts_.end(), 0.0);
  for (WordId word = 0; word < labels.size(); ++word) {
    if (sampler_) {
      labels[word] = {kept_counts_[word], draws * sampler_->probability(word)};
      continue;
    }
    for (const std::uint32_t node : paths_[word]) {
      Labels& of_node = labels[node & ~kPositive];
      (node >= kPositive ? of_node.positive : of_node.negative) += kept_counts_[word];
    }
  }
  return labels;
}

}  // namespace wordshard
