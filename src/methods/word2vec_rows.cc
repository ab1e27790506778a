#include "methods/word2vec_rows.h"

#include <algorithm>

#include "wordshard/base/copy.h"
#include "wordshard/base/parallel.h"
#include "wordshard/base/random.h"
#include "wordshard/kernels/rows.h"
#include "wordshard/store/matrix_output.h"

namespace wordshard {
namespace {

constexpr std::size_t kRowsPerTask = 1024;

}  // namespace

bool OutputsCarryOver(const Model& start, const PredictionOptions& options) {
  // A tree's nodes change their meaning with the counts.
  return options.loss == PredictionOptions::Loss::kNegative &&
         start.setting("loss") == "negative" && start.context_vectors.rows() > 0;
}

Word2VecRows::Word2VecRows(const Vocabulary& vocabulary, NgramRule rule,
                           const MethodOptions& options, Start start, int threads)
    : vocabulary_(vocabulary),
      options_(options),
      start_(start),
      threads_(threads),
      layout_(vocabulary, rule, threads) {}

bool Word2VecRows::StartHasOurNgrams() const {
  return start_.model->subwords && start_.model->subwords->index.rule == layout_.index.rule;
}

float Word2VecRows::RowCount(WordId word) const { return static_cast<float>(lists()[word].size()); }

float Word2VecRows::OwnRowShare() const {
  return layout_.index.rule.buckets > 0
             ? static_cast<float>(options_.Of<NgramOptions>().own_row_share)
             : 1;
}

std::vector<bool> Word2VecRows::InheritedInputs() const {
  std::vector<bool> inherited(layout_.memory_rows.size());
  for (WordId word = 0; start_.model != nullptr && word < vocabulary_.size(); ++word) {
    if (!start_.Find(vocabulary_.word(word))) continue;
    for (const InputRow input : lists()[word]) inherited[input.row] = true;
  }
  return inherited;
}

std::optional<WordId> Word2VecRows::InheritedOutput(WordId row) const {
  const auto old = start_.Find(vocabulary_.word(row));
  return old && OutputsCarryOver(*start_.model, options_.Of<PredictionOptions>()) ? old
                                                                                  : std::nullopt;
}

std::optional<WordId> Word2VecRows::Frozen(WordId word) const {
  return start_.frozen ? start_.Find(vocabulary_.word(word)) : std::nullopt;
}

void Word2VecRows::TakeFinalRow(WordId word, WordId old, std::span<float> values) const {
  const bool whole = StartHasOurNgrams();  // Otherwise this row alone must make the mean.
  const float scale = whole ? 1 : RowCount(word);
  std::ranges::transform((whole ? start_.model->word_rows : start_.model->vectors).row(old),
                         values.begin(), [&](float value) { return scale * value; });
}

void Word2VecRows::StartInput(std::uint32_t row, std::span<float> values) const {
  const Model* start = start_.model;
  const std::size_t words = vocabulary_.size();
  if (start != nullptr && row >= words) {  // Anything but zeros would change the given vectors.
    if (!StartHasOurNgrams()) return;
    const auto old =
        start->subwords->index.RowOf(layout_.index.buckets[layout_.stored_rows[row] - words]);
    if (old) CopyRange(start->subwords->vectors.row(*old), values.begin());
    return;
  }
  const auto old = row < words ? start_.Find(vocabulary_.word(row)) : std::nullopt;
  if (!old) {
    Rng rng({static_cast<std::uint64_t>(options_.common.seed), StableHash("inputs"),
             layout_.stored_rows[row]});
    const auto radius = static_cast<float>(options_.common.start_radius);
    for (float& value : values) value = rng.Around(radius);
    return;
  }
  TakeFinalRow(row, *old, values);
  if (InheritedOutput(row)) {
    AddScaledRow(
        -RowCount(row) * static_cast<float>(options_.Of<PredictionOptions>().context_share),
        start->context_vectors.row(*old).data(), values.data(), PaddedWidth(values.size()));
  }
  for (float& value : values) value /= OwnRowShare();
}

void Word2VecRows::StartOutput(WordId row, std::span<float> values) const {
  const auto old = InheritedOutput(row);
  if (old) CopyRange(start_.model->context_vectors.row(*old), values.begin());
}

void Word2VecRows::Centre(MatrixView inputs) const {
  std::vector<float> shares(inputs.rows());  // Of each row in the words' mean.
  const auto words = static_cast<float>(vocabulary_.size());
  for (WordId word = 0; word < vocabulary_.size(); ++word) {
    for (const InputRow input : lists()[word]) shares[input.row] += 1 / (words * RowCount(word));
  }
  // Parts that do not depend on the threads keep the bits from doing so.
  Matrix parts(DivideRoundingUp(inputs.rows(), kRowsPerTask), inputs.columns());
  ParallelBatches(threads_, inputs.rows(), kRowsPerTask, [&](Interval rows, int /*thread*/) {
    float* const part = parts.row(rows.begin / kRowsPerTask).data();
    for (std::size_t row = rows.end; row-- > rows.begin;) {  // The small terms first.
      AddScaledRow(shares[row], inputs.row(row).data(), part, inputs.stride());
    }
  });
  for (std::size_t part = parts.rows(); --part > 0;) {
    AddScaledRow(1, parts.row(part).data(), parts.row(part - 1).data(), inputs.stride());
  }
  ParallelBatches(threads_, inputs.rows(), kRowsPerTask, [&](Interval rows, int /*thread*/) {
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
      AddScaledRow(-1, parts.row(0).data(), inputs.row(row).data(), inputs.stride());
    }
  });
}

void Word2VecRows::MakeVector(WordId word, ConstMatrixView inputs, std::span<float> vector) const {
  if (const auto old = Frozen(word)) {
    CopyRange(start_.model->vectors.row(*old), vector.begin());  // To the bit.
    return;
  }
  std::ranges::fill(vector, 0);
  for (const InputRow input : lists()[word]) {
    AddScaledRow(1 / RowCount(word), inputs.row(input.row).data(), vector.data(), inputs.stride());
  }
}

void Word2VecRows::FoldShares(MatrixView inputs, ConstMatrixView outputs) const {
  const auto share = static_cast<float>(options_.Of<PredictionOptions>().context_share);
  const float own_share = OwnRowShare();
  ParallelBatches(threads_, vocabulary_.size(), kRowsPerTask, [&](Interval words, int /*thread*/) {
    for (auto word = static_cast<WordId>(words.begin); word < words.end; ++word) {
      if (const auto old = Frozen(word)) {
        TakeFinalRow(word, *old, inputs.row(word));
        continue;
      }
      float* const own = inputs.row(word).data();
      if (own_share != 1) AddScaledRow(own_share - 1, own, own, inputs.stride());
      if (share > 0) {
        AddScaledRow(share * RowCount(word), outputs.row(word).data(), own, inputs.stride());
      }
    }
  });
}

void Word2VecRows::Save(MatrixView inputs, ConstMatrixView outputs, Hdf5File& file) const {
  const std::size_t words = vocabulary_.size();
  const RowOrder of_words = stored_order().first(words);
  FoldShares(inputs, outputs);
  if (options_.Of<PredictionOptions>().centre == PredictionOptions::Centre::kYes) Centre(inputs);
  WriteRowsInOrder(file, "context_vectors", outputs, of_words, threads_);
  WriteMadeRows(file, "vectors", words, inputs.columns(), threads_,
                [&](WordId word, std::span<float> vector) { MakeVector(word, inputs, vector); });
  if (layout_.index.rule.buckets == 0) return;
  WriteRowsInOrder(file, "word_rows", inputs, of_words, threads_);
  layout_.index.Write(file);
  WriteRowsInOrder(file, Subwords::kVectorsName, inputs, stored_order().subspan(words), threads_);
}

}  // namespace wordshard
