// The training arguments in the header of a fastText .bin file, as our settings and back.
// The model module reads that file, so this header needs nothing but base, and no library.
#pragma once

#include <cstdint>
#include <string>

#include "wordshard/base/settings.h"
#include "wordshard/base/strings.h"

namespace wordshard {

// Laid out as in the file.
struct FastTextArguments {
  static constexpr std::int32_t kHierarchical = 1, kNegative = 2;
  static constexpr std::int32_t kCbow = 1, kSkipGram = 2, kSupervised = 3;

  std::int32_t dim, window, epochs, min_count, negative, word_ngrams, loss, model;
  std::int32_t buckets, min_ngram, max_ngram, rate_updates;
  double sample;

  [[nodiscard]] bool has_ngrams() const { return max_ngram > 0 && buckets > 0; }

  [[nodiscard]] Settings AsSettings() const {
    const std::string family = has_ngrams() ? "fasttext-" : "";
    return {{"method", family + (model == kCbow ? "cbow" : "skipgram")},
            {"loss", loss == kHierarchical ? "hierarchical" : "negative"},
            {"dim", std::int64_t{dim}},
            {"window", std::int64_t{window}},
            {"epochs", std::int64_t{epochs}},
            {"min_count", std::int64_t{min_count}},
            {"negative", std::int64_t{negative}},
            {"sample", sample}};
  }

  // What a model does not record gets fastText's default. The caller sets what its matrices tell:
  // the dimension and the n-grams.
  [[nodiscard]] static FastTextArguments From(const Settings& settings) {
    const auto text = [&](const char* name) {
      return settings.contains(name) ? ToString(settings.at(name)) : "";
    };
    const auto whole = [&](const char* name, std::int32_t otherwise) {
      return ParseNumber<std::int32_t>(text(name)).value_or(otherwise);
    };
    return {.window = whole("window", 5),
            .epochs = whole("epochs", 5),
            .min_count = whole("min_count", 1),
            .negative = whole("negative", 5),
            .word_ngrams = 1,
            .loss = text("loss") == "hierarchical" ? kHierarchical : kNegative,
            .model = text("method").find("cbow") != std::string::npos ? kCbow : kSkipGram,
            .rate_updates = 100,
            .sample = ParseNumber<double>(text("sample")).value_or(1e-4)};
  }
};
static_assert(sizeof(FastTextArguments) == 56);

}  // namespace wordshard
