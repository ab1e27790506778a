#include "wordshard/methods/word2vec.h"

#include <algorithm>
#include <numeric>

#include "wordshard/base/error.h"
#include "wordshard/kernels/rows.h"
#include "wordshard/methods/window_planner.h"

namespace wordshard {
namespace {

constexpr std::size_t kInputs = 0;
constexpr std::size_t kOutputs = 1;

// Limits on the means of frequent words that a worker keeps to itself.
constexpr double kHeldShareOfRowUses = 0.7;
constexpr std::size_t kMostHeldWords = 8192;
constexpr std::size_t kMostHeldUsesInCbow = 8;
constexpr std::size_t kMostHeldUsesInSkipGram = 4;  // Each use moves a mean further there.
constexpr std::size_t kHeldUsesOfAllWorkers = 16;

class Worker : public StreamWorker {
 public:
  Worker(const WindowPlanner& planner, const WindowTrainer::Setup& setup)
      : planner_(planner), trainer_(setup) {}

  LossSum Train(std::span<const Token> run, float rate, Rng& rng) override {
    planner_.Fill(run, rng, plan_);
    return trainer_.Train(plan_.windows, rate);
  }
  void Flush() override { trainer_.Flush(); }

 private:
  const WindowPlanner& planner_;
  WindowPlanner::Plan plan_;
  WindowTrainer trainer_;
};

float InputStiffness(Word2VecVariant variant) {
  // A CBOW input takes the whole window's gradient, so it overshoots far sooner than its share of
  // the curvature suggests.
  if (variant.cbow) return 12;
  // 32 replicas oscillate at 1.5 in word2vec and 1.3 in fastText. At 3, fastText loses similarity.
  return variant.subwords ? 2 : 3;
}

float OutputStiffness(Word2VecVariant variant, const PredictionOptions& options) {
  // A tree's node meets only the contexts of its own words, which lie closer together than the
  // sample of all contexts does. At 1 replicas diverge.
  if (options.loss != PredictionOptions::Loss::kNegative) return 10;
  // Any stiffer, and the inputs take up a direction common to all words, which blurs their cosines.
  // Shared n-grams do so soonest.
  return variant.subwords && !variant.cbow ? 0.6F : 1;
}

NgramRule RuleOf(Word2VecVariant variant, const NgramOptions& options) {
  if (!variant.subwords) return {};
  if (options.min_ngram > options.max_ngram) {
    throw Error("--min-ngram {} is above --max-ngram {}.", options.min_ngram, options.max_ngram);
  }
  return {options.min_ngram, options.max_ngram, options.buckets};
}

class Word2Vec : public StreamMethod {
 public:
  Word2Vec(Word2VecVariant variant, const MethodOptions& options, const Corpus& corpus,
           const Model* start)
      : variant_(variant),
        options_(options),
        vocabulary_(corpus.vocabulary),
        start_(start),
        buckets_(BucketsInUse(vocabulary_, RuleOf(variant, options.ngrams))),
        layout_(vocabulary_, buckets_),
        planner_(corpus.occurrences, std::move(layout_.lists), options.common.window,
                 options.prediction, variant.subwords ? 0.5 : 0.75),
        parameters_{{"inputs", planner_.InputUses(layout_.memory_rows.size()),
                     InputStiffness(variant), layout_.memory_rows},
                    {"outputs", planner_.OutputUses(), OutputStiffness(variant, options.prediction),
                     RowOrder(layout_.memory_rows).first(vocabulary_.size())}} {}

  const std::vector<StreamParameter>& parameters() const override { return parameters_; }

  void Initialize(std::size_t parameter, MatrixView matrix, Interval rows) const override {
    for (auto row = static_cast<WordId>(rows.begin); row < rows.end; ++row) {
      if (parameter == kInputs) {
        Rng rng({static_cast<std::uint64_t>(options_.common.seed), StableHash("inputs"),
                 layout_.stored_rows[row]});
        const float radius = 1 / static_cast<float>(matrix.columns());
        for (float& value : matrix.row(row)) value = rng.Around(radius);
      }
      if (start_ == nullptr) continue;
      if (parameter == kInputs) TakeStartingInput(row, matrix.row(row));
      if (parameter == kOutputs) TakeStartingOutput(row, matrix.row(row));
    }
  }

  std::unique_ptr<StreamWorker> MakeWorker(std::span<const TrainedMatrix> matrices,
                                           int workers) const override {
    // Held changes are late, and each worker's add up. Replicas have delays enough of their own.
    const std::size_t held_uses =
        std::min(variant_.cbow ? kMostHeldUsesInCbow : kMostHeldUsesInSkipGram,
                 kHeldUsesOfAllWorkers / workers);
    const bool holds = variant_.subwords && held_uses > 1 && matrices[kInputs].curvature == nullptr;
    return std::make_unique<Worker>(
        planner_, WindowTrainer::Setup{.inputs = matrices[kInputs],
                                       .outputs = matrices[kOutputs],
                                       .reach = static_cast<std::size_t>(options_.common.window),
                                       .cbow = variant_.cbow,
                                       .cold_outputs = planner_.cold_outputs(),
                                       .held_words = holds ? WordsToHold() : 0,
                                       .held_uses = held_uses,
                                       .pair_operands = PairedProductsAreFaster()});
  }

  void Save(std::span<const MatrixView> matrices, Hdf5File& file) const override {
    const ConstMatrixView inputs = matrices[kInputs];
    const std::size_t words = vocabulary_.size();
    file.WriteMatrix("context_vectors", matrices[kOutputs]);
    if (variant_.cbow) file.WriteAttributes({{"cbow_gradient", "undivided"}});
    if (!variant_.subwords) return file.WriteMatrix("vectors", inputs);

    file.WriteMatrix("word_rows", inputs.Slice(0, words));
    buckets_.Write(file);
    file.WriteMatrix(Subwords::kVectorsName, inputs, RowOrder(layout_.memory_rows).subspan(words));
    file.CreateMatrix("vectors", words, inputs.columns());
    ParallelBatches(1, words, 4096, [&](Interval batch, int /*thread*/) {
      Matrix means(batch.size(), inputs.columns());
      for (std::size_t i = 0; i < batch.size(); ++i) {
        const auto rows = planner_.input_rows()[static_cast<WordId>(batch.begin + i)];
        for (const std::uint32_t row : rows) {
          AddScaledRow(1 / static_cast<float>(rows.size()), inputs.row(row).data(),
                       means.row(i).data(), inputs.stride());
        }
      }
      file.WriteRows("vectors", {.first_row = batch.begin}, means.view());
    });
  }

 private:
  // The other words update their n-grams at once, which keeps the rows that many share steady.
  std::size_t WordsToHold() const {
    const std::vector<float>& uses = parameters_[kInputs].uses;
    double row_uses_left = kHeldShareOfRowUses * std::reduce(uses.begin(), uses.end(), 0.0);
    WordId word = 0;
    for (; word < std::min(vocabulary_.size(), kMostHeldWords); ++word) {
      row_uses_left -= uses[word] * static_cast<double>(planner_.input_rows()[word].size());
      if (row_uses_left < 0) break;
    }
    return word;
  }

  bool StartHasOurNgrams() const {
    return start_->subwords && start_->subwords->index.rule == buckets_.rule;
  }

  void TakeStartingInput(WordId row, std::span<float> values) const {
    if (row >= vocabulary_.size()) {
      if (!StartHasOurNgrams()) return;
      const std::uint32_t bucket = buckets_.buckets[layout_.stored_rows[row] - vocabulary_.size()];
      const auto old = start_->subwords->index.RowOf(bucket);
      if (old) std::ranges::copy(start_->subwords->vectors.row(*old), values.begin());
      return;
    }
    const auto old = start_->vocabulary.Find(vocabulary_.word(row));
    if (!old) return;
    if (StartHasOurNgrams()) {
      std::ranges::copy(start_->word_rows.row(*old), values.begin());
      return;
    }
    // The n-grams start near zero, so this row alone must make the mean the given vector.
    const auto rows = static_cast<float>(planner_.input_rows()[row].size());
    std::ranges::transform(start_->vectors.row(*old), values.begin(),
                           [&](float value) { return rows * value; });
  }

  void TakeStartingOutput(WordId row, std::span<float> values) const {
    // A tree's nodes change their meaning with the counts.
    const bool rows_are_words = options_.prediction.loss == PredictionOptions::Loss::kNegative &&
                                start_->setting("loss") == "negative";
    if (!rows_are_words || start_->context_vectors.rows() == 0) return;
    const auto old = start_->vocabulary.Find(vocabulary_.word(row));
    if (old) std::ranges::copy(start_->context_vectors.row(*old), values.begin());
  }

  Word2VecVariant variant_;
  MethodOptions options_;
  const Vocabulary& vocabulary_;
  const Model* start_;
  BucketIndex buckets_;
  InputLayout layout_;
  WindowPlanner planner_;
  std::vector<StreamParameter> parameters_;
};

}  // namespace

std::unique_ptr<StreamMethod> MakeWord2Vec(Word2VecVariant variant, const MethodOptions& options,
                                           const Corpus& corpus, const Model* start) {
  return std::make_unique<Word2Vec>(variant, options, corpus, start);
}

}  // namespace wordshard
