#include "wordshard/methods/word2vec.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "methods/word2vec_rows.h"
#include "wordshard/base/error.h"
#include "wordshard/methods/paces.h"
#include "wordshard/methods/window_planner.h"

namespace wordshard {
namespace {

constexpr std::size_t kInputs = 0;
constexpr std::size_t kOutputs = 1;

// What a starting model has learnt changes no faster than this.
constexpr float kInheritedPace = 0.5;

// A tree's node meets only the contexts of its own words, which lie closer together than the sample
// of all contexts that the merge rule sees.
constexpr float kTreeStiffness = 8;

// A worker keeps the means of frequent words to itself for several uses. These are the limits.
constexpr double kHeldShareOfRowUses = 0.7;
constexpr std::size_t kMostHeldWords = 8192;
constexpr int kMostHeldUses = 8;
constexpr int kHeldUsesOfAllWorkers = 16;
// Every holder makes the same late correction to a row that they share. The rates of those that
// arrive between two reads of a mean may sum to this.
constexpr double kMostLateRate = 0.5;

class Worker : public StreamWorker {
 public:
  Worker(const WindowPlanner& planner, const InputLists& inputs, const WindowTrainer::Setup& setup)
      : planner_(planner), inputs_(inputs), trainer_(setup) {}

  LossSum Train(std::span<const Token> run, float rate, Rng& rng) override {
    planner_.Fill(run, inputs_, rng, plan_);
    return trainer_.Train(plan_.windows, rate);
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
  Word2Vec(Word2VecVariant variant, const MethodOptions& options, const Corpus& corpus, Start start)
      : variant_(variant),
        options_(options),
        prediction_(options.Of<PredictionOptions>()),
        rows_(corpus.vocabulary, RuleOf(variant, options.Of<NgramOptions>()), options_, start),
        planner_(corpus.occurrences, options.common.window, prediction_) {
    const float inherited_pace =
        prediction_.rate_exponent > 0 ? kInheritedPace : std::numeric_limits<float>::max();
    PlanInputs(start.frozen ? 0 : inherited_pace);
    // Were these frozen too, the new words alone would take up all that differs in the new text.
    PlanOutputs(inherited_pace);
  }

  const std::vector<StreamParameter>& parameters() const override { return parameters_; }
  double UntrainedLoss() const override { return untrained_loss_; }

  void SetWorkers(int workers, bool replicas) override {
    // Replicas have delays enough of their own.
    held_uses_ = std::min(kMostHeldUses, kHeldUsesOfAllWorkers / workers);
    if (!variant_.subwords || replicas || held_uses_ < 2) return;
    const std::span<const float> kept = planner_.kept_counts();
    const std::vector<float>& uses = parameters_[kInputs].uses;
    double row_uses_left = kHeldShareOfRowUses * std::reduce(uses.begin(), uses.end(), 0.0);
    const double late_rate = options_.common.learning_rate * held_uses_ * workers;
    for (; held_words_ < std::min(kept.size(), kMostHeldWords); ++held_words_) {
      const std::span<InputRow> rows = rows_.lists()[held_words_];
      row_uses_left -= kept[held_words_] * static_cast<double>(rows.size());
      if (row_uses_left < 0 || kept[held_words_] == 0) break;
      for (InputRow& input : rows.subspan(1)) {
        const double others = uses[input.row] / kept[held_words_] - 1;
        const double excess = input.pace * others * late_rate / kMostLateRate;
        if (excess <= 1) continue;
        if (prediction_.rate_exponent == 0) return;  // One rate for all allows no damping.
        input.pace /= static_cast<float>(excess);
      }
    }
  }

  void Initialize(std::size_t parameter, MatrixView matrix, Interval rows) const override {
    for (auto row = static_cast<std::uint32_t>(rows.begin); row < rows.end; ++row) {
      if (parameter == kInputs) rows_.StartInput(row, matrix.row(row));
      if (parameter == kOutputs) rows_.StartOutput(row, matrix.row(row));
    }
  }

  std::unique_ptr<StreamWorker> MakeWorker(std::span<const TrainedMatrix> matrices) const override {
    return std::make_unique<Worker>(
        planner_, rows_.lists(),
        WindowTrainer::Setup{.inputs = matrices[kInputs],
                             .outputs = matrices[kOutputs],
                             .output_rules = output_rules_,
                             .reach = static_cast<std::size_t>(options_.common.window),
                             .cbow = variant_.cbow,
                             .weight_decay = static_cast<float>(prediction_.weight_decay),
                             .cold_outputs = planner_.cold_outputs(),
                             .held_words = held_words_,
                             .held_uses = static_cast<std::size_t>(held_uses_),
                             .pair_operands = PairedProductsAreFaster()});
  }

  void Save(std::span<const MatrixView> matrices, Hdf5File& file) const override {
    if (variant_.cbow) file.WriteAttributes({{"cbow_gradient", "undivided"}});
    rows_.Save(matrices[kInputs], matrices[kOutputs], file);
  }

 private:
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

  Word2VecVariant variant_;
  MethodOptions options_;
  PredictionOptions prediction_;
  Word2VecRows rows_;
  WindowPlanner planner_;
  std::vector<OutputRule> output_rules_;
  std::vector<StreamParameter> parameters_;
  double untrained_loss_ = 0;
  WordId held_words_ = 0;
  int held_uses_ = 1;
};

}  // namespace

std::unique_ptr<StreamMethod> MakeWord2Vec(Word2VecVariant variant, const MethodOptions& options,
                                           const Corpus& corpus, Start start) {
  return std::make_unique<Word2Vec>(variant, options, corpus, start);
}

}  // namespace wordshard
