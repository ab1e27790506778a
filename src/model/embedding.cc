#include "wordshard/model/embedding.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numbers>
#include <numeric>

#include "wordshard/base/parallel.h"
#include "wordshard/kernels/rows.h"

namespace wordshard {

Embedder::Embedder(const Model& model, int threads) : model_(model), threads_(threads) {
  const std::vector<std::uint64_t>& counts = model.vocabulary.counts();
  // A fastText file that we made from vectors without counts gives each word 1.
  if (std::ranges::any_of(counts, [](std::uint64_t count) { return count > 1; })) {
    tokens_ = static_cast<double>(std::reduce(counts.begin(), counts.end()));
  }
}

void Embedder::MakeTokenizers(std::size_t count) {
  while (tokenizers_.size() < count) tokenizers_.emplace_back(TextRules::In(model_.settings));
}

std::vector<std::string> Embedder::Tokenize(std::string_view text) {
  MakeTokenizers(1);
  std::vector<std::string> words;
  tokenizers_[0].Split(text, [&](std::string_view word) {
    if (word.size() <= kMaxWordBytes) words.emplace_back(word);
  });
  return words;
}

// The smooth inverse frequency of Arora, Liang and Ma (2017). A file without counts lists its words
// by frequency, so Zipf's law stands in for them.
float Embedder::WeightOf(WordId word) const {
  constexpr double kSmoothing = 1e-3;
  const auto words = static_cast<double>(model_.vocabulary.size());
  const double share = tokens_ > 0 ? static_cast<double>(model_.vocabulary.counts()[word]) / tokens_
                                   : 1 / ((word + 1.0) * (std::log(words) + std::numbers::egamma));
  return static_cast<float>(kSmoothing / (kSmoothing + share));
}

Embedder::Result Embedder::Embed(std::span<const Text> texts, const EmbeddingOptions& options) {
  constexpr std::size_t kTextsAtOnce = 64;
  const bool weighted = options.weights == EmbeddingOptions::Weights::kFrequency;
  const auto threads = std::min<std::size_t>(threads_, 1 + texts.size() / kTextsAtOnce);
  MakeTokenizers(threads);
  Matrix vectors(texts.size(), model_.dim());
  Matrix composed(threads, model_.dim());
  std::atomic<std::size_t> without_words = 0;

  const auto embed = [&](const Text& text, std::span<float> mean, int thread) {
    double total = 0;
    const auto add = [&](std::string_view word) {
      const auto row = model_.Find(word);
      if (!row && (word.size() > kMaxWordBytes || !model_.Compose(word, composed.row(thread)))) {
        return;
      }
      const float weight = row && weighted ? WeightOf(*row) : 1;
      AddScaledRow(weight, row ? model_.vectors.row(*row).data() : composed.row(thread).data(),
                   mean.data(), PaddedWidth(mean.size()));
      total += weight;
    };
    if (const auto* whole = std::get_if<std::string>(&text)) {
      tokenizers_[thread].Split(*whole, add);
    } else {
      std::ranges::for_each(std::get<std::vector<std::string>>(text), add);
    }
    if (total == 0) ++without_words;
    const auto share = static_cast<float>(total > 0 ? 1 / total : 0);
    for (float& value : mean) value *= share;
  };
  ParallelBatches(static_cast<int>(threads), texts.size(), kTextsAtOnce,
                  [&](Interval batch, int thread) {
                    for (std::size_t i = batch.begin; i < batch.end; ++i) {
                      embed(texts[i], vectors.row(i), thread);
                    }
                  });
  return {std::move(vectors), without_words};
}

}  // namespace wordshard
