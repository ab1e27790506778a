// A vector for a whole text, from those of its words.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "wordshard/base/options.h"
#include "wordshard/model/model.h"
#include "wordshard/text/tokenizer.h"

namespace wordshard {

struct EmbeddingOptions {
  enum class Weights { kEqual, kFrequency };
  Weights weights = Weights::kEqual;

  void Declare(OptionSet& option) {
    option.Choice("weights", weights, {"equal", "frequency"},
                  "The plain mean, or one that weights a word by 0.001 / (0.001 + its share of the "
                  "corpus).");
  }
};

// Not safe to use from two threads at once.
class Embedder {
 public:
  // Valid UTF-8: a string for the model's tokenizer, or tokens.
  using Text = std::variant<std::string, std::vector<std::string>>;

  struct Result {
    Matrix vectors;
    std::size_t without_words = 0;  // These texts have vectors of zeros.
  };

  // `model` must outlive this.
  Embedder(const Model& model, int threads);

  [[nodiscard]] std::vector<std::string> Tokenize(std::string_view text);
  // Words without a vector are passed over.
  [[nodiscard]] Result Embed(std::span<const Text> texts, const EmbeddingOptions& options);

 private:
  void MakeTokenizers(std::size_t count);
  [[nodiscard]] float WeightOf(WordId word) const;

  const Model& model_;
  int threads_;
  double tokens_ = 0;
  std::vector<Tokenizer> tokenizers_;  // By thread.
};

}  // namespace wordshard
