#include "wordshard/methods/word2vec.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "methods/word2vec_rows.h"
#include "wordshard/base/error.h"
#include "wordshard/methods/held_words.h"
#include "wordshard/methods/paces.h"
#include "wordshard/methods/window_planner.h"

namespace wordshard {
namespace {

constexpr std::size_t kInputs = 0;
constexpr std::size_t kOutputs = 1;
constexpr std::size_t kPositions = 2;

// What a starting model has learnt changes no faster than this.
constexpr float kInheritedPace = 0.5;

// A tree's node meets only the contexts of its own words, which lie closer together than the sample
// of all contexts that the merge rule sees.
constexpr float kTreeStiffness = 8;

class Worker : public StreamWorker {
 public:
  Worker(const WindowPlanner& planner, const InputLists& inputs, const WindowTrainer::Setup& setup)
      : planner_(planner), inputs_(inputs), trainer_(setup) {}

  LossSum Train(std::span<const Token> run, float rate, Rng& rng) override {
    planner_.Fill(run, inputs_, rng, plan_);
    return trainer_.Train(plan_.windows, plan_.draws, rate);
  }
  void Flush() override { trainer_.Flush(); }

 private:
  const WindowPlanner& planner_;
  const InputLists& inputs_;
  WindowPlanner::Plan plan_;
  WindowTrainer trainer_;
};

NgramRule RuleOf(Word2VecVariant variant, const NgramOptions& options) {
  if (!variant.subwords) return {};
  if (options.min_ngram > options.max_ngram) {
    throw Error("--min-ngram {} is above --max-ngram {}.", options.min_ngram, options.max_ngram);
  }
  return {options.min_ngram, options.max_ngram, options.buckets};
}

class Word2Vec : public StreamMethod {
 public:
  Word2Vec(Word2VecVariant variant, const MethodOptions& options, const Corpus& corpus, Start start,
           int threads)
      : variant_(variant),
        options_(options),
        prediction_(options.Of<PredictionOptions>()),
        rows_(corpus.vocabulary, RuleOf(variant, options.Of<NgramOptions>()), options_, start,
              threads),
        planner_(corpus.occurrences, options.common.window, prediction_) {
    const float inherited_pace =
        prediction_.rate_exponent > 0 ? kInheritedPace : std::numeric_limits<float>::max();
    PlanInputs(start.frozen ? 0 : inherited_pace);
    if (variant.cbow) PlanBatches(start.frozen);
    // Were these frozen too, the new words alone would take up all that differs in the new text.
    PlanOutputs(inherited_pace);
    if (variant.positions) PlanPositions();
  }

  const std::vector<StreamParameter>& parameters() const override { return parameters_; }
  double UntrainedLoss() const override { return untrained_loss_; }

  void SetWorkers(int workers, bool replicas) override {
    if (Holds(replicas)) held_ = std::make_unique<HeldWords>(rows_.lists(), HeldTerms(workers));
  }
  std::uint64_t WorkerBytes(int workers, bool replicas) const override {
    if (!Holds(replicas)) return 0;
    return HeldWords::Bytes(rows_.lists(), HeldTerms(workers), options_.common.dim);
  }

  std::uint64_t TableBytes() const override {
    constexpr std::uint64_t kBytesOfAnInput = 16;  // Its bucket, its uses and its two places.
    return rows_.lists().bytes() + kBytesOfAnInput * rows_.stored_order().size();
  }

  double EpochSeconds() const override {
    const auto uses = [&](std::size_t p) {
      return std::reduce(parameters_[p].uses.begin(), parameters_[p].uses.end(), 0.0);
    };
    const auto width = static_cast<double>(PaddedWidth(options_.common.dim));
    const double of_skip_gram = variant_.cbow && !variant_.positions ? 0.57 : 1;
    return 1e-9 *
           (uses(kInputs) * 0.04 * width + uses(kOutputs) * of_skip_gram * (15 + 0.115 * width));
  }

  void Initialize(std::size_t parameter, MatrixView matrix, Interval rows) const override {
    for (auto row = static_cast<std::uint32_t>(rows.begin); row < rows.end; ++row) {
      if (parameter == kInputs) rows_.StartInput(row, matrix.row(row));
      if (parameter == kPositions) std::ranges::fill(matrix.row(row), 1);
      if (parameter == kOutputs) rows_.StartOutput(row, matrix.row(row));
    }
  }

  std::unique_ptr<StreamWorker> MakeWorker(std::span<const TrainedMatrix> matrices) const override {
    return std::make_unique<Worker>(
        planner_, rows_.lists(),
        WindowTrainer::Setup{
            .inputs = matrices[kInputs],
            .outputs = matrices[kOutputs],
            .output_rules = output_rules_,
            .reach = static_cast<std::size_t>(options_.common.window),
            .cbow = planner_.batch(),
            .weight_decay = static_cast<float>(prediction_.weight_decay),
            .cold_outputs = planner_.cold_outputs(),
            .held = held_ ? &held_->MeansOf(matrices[kInputs].rows) : nullptr,
            .pair_operands = PairedProductsAreFaster(),
            .position_weights = variant_.positions ? matrices[kPositions].rows : MatrixView(),
            .position_pace = position_pace_});
  }

  void Save(std::span<const MatrixView> matrices, Hdf5File& file) const override {
    if (variant_.cbow) file.WriteAttributes({{"cbow_gradient", "undivided"}});
    if (variant_.positions) {
      ScalePositionWeights(matrices[kPositions], matrices[kPositions]);
      file.WriteMatrix("position_weights", matrices[kPositions]);
    }
    rows_.Save(matrices[kInputs], matrices[kOutputs], file);
  }

 private:
  // Replicas have delays enough of their own.
  [[nodiscard]] bool Holds(bool replicas) const { return variant_.subwords && !replicas; }
  [[nodiscard]] HeldWords::Terms HeldTerms(int workers) const {
    return {.kept_counts = planner_.kept_counts(),
            .rows = parameters_[kInputs].uses.size(),
            .rate = options_.common.learning_rate,
            .holders = workers,
            .may_damp = prediction_.rate_exponent > 0};
  }

  void PlanInputs(float inherited_pace) {
    const std::size_t words = planner_.kept_counts().size();
    std::vector<float> uses =
        InputUses(rows_.lists(), planner_.kept_counts(), rows_.stored_order().size());
    const std::vector<float> paces = InputPaces(uses, words, options_);
    const std::vector<bool> inherited = rows_.InheritedInputs();
    for (WordId word = 0; word < words; ++word) {
      const float say = SayInNgrams(uses[word], options_);
      for (auto& [row, pace] : rows_.lists()[word]) {
        pace = inherited[row] ? std::min(paces[row], inherited_pace) : paces[row];
        if (row != word) pace *= say;
      }
    }
    parameters_.push_back({"inputs", std::move(uses), rows_.stored_order()});
  }

  void PlanBatches(bool frozen) {
    // A small corpus would lose about a point by the noise of shared negatives. Among frozen words,
    // the new ones alone would take it up.
    constexpr double kFewestBatchesThatShare = 12'000;  // In an epoch.
    const std::span<const float> kept = planner_.kept_counts();
    const double sharing =
        frozen ? 0 : std::reduce(kept.begin(), kept.end(), 0.0) / kFewestBatchesThatShare;
    const double stable = MostWindowsAtOnce(rows_.lists(), kept, parameters_[kInputs].uses,
                                            options_.common.learning_rate);
    planner_.UseBatches(std::min(stable, std::max(sharing, WindowPlanner::kMostGroups)));
  }

  void PlanOutputs(float inherited_pace) {
    const std::vector<Labels> labels = planner_.ExpectedLabels();
    output_rules_ = OutputRules(labels, options_);
    std::vector<float> uses(labels.size());
    for (WordId row = 0; row < labels.size(); ++row) {
      uses[row] = static_cast<float>(labels[row].positive + labels[row].negative);
      float& pace = output_rules_[row].pace;
      if (rows_.InheritedOutput(row)) pace = std::min(pace, inherited_pace);
    }
    const std::span<const float> kept = planner_.kept_counts();
    untrained_loss_ =
        LossOfBiases(labels, output_rules_) / std::reduce(kept.begin(), kept.end(), 0.0);
    const bool tree = prediction_.loss == PredictionOptions::Loss::kHierarchical;
    parameters_.push_back({"outputs", std::move(uses), {}, tree ? kTreeStiffness : 1});
  }

  void PlanPositions() {
    const std::span<const float> kept = planner_.kept_counts();
    const double windows = std::reduce(kept.begin(), kept.end(), 0.0);
    const int reach = options_.common.window;
    std::vector<float> uses;
    for (int distance = -reach; distance <= reach; ++distance) {
      const int radii_that_reach = reach + 1 - std::abs(distance);
      if (distance != 0) uses.push_back(static_cast<float>(windows * radii_that_reach / reach));
    }
    position_pace_ = PositionPace(windows, options_);
    parameters_.push_back({.name = "position_weights", .uses = std::move(uses), .dense = true});
  }

  Word2VecVariant variant_;
  MethodOptions options_;
  PredictionOptions prediction_;
  Word2VecRows rows_;
  WindowPlanner planner_;
  std::vector<OutputRule> output_rules_;
  std::vector<StreamParameter> parameters_;
  double untrained_loss_ = 0;
  float position_pace_ = 0;
  std::unique_ptr<HeldWords> held_;
};

}  // namespace

std::unique_ptr<StreamMethod> MakeWord2Vec(Word2VecVariant variant, const MethodOptions& options,
                                           const Corpus& corpus, Start start, int threads) {
  return std::make_unique<Word2Vec>(variant, options, corpus, start, threads);
}

}  // namespace wordshard
