// word2vec, and fastText, which is word2vec with a word's n-grams among its input rows.
#pragma once

#include <cstdint>
#include <memory>

#include "wordshard/methods/start.h"
#include "wordshard/methods/stream_method.h"
#include "wordshard/methods/word2vec_options.h"

namespace wordshard {

struct Word2VecVariant {
  bool cbow = false;
  bool subwords = false;
  bool positions = false;  // Whether CBOW learns a weight vector for each position.
};

void FillWord2VecDefaults(Word2VecVariant variant, MethodOptions& options, std::uint64_t tokens);
[[nodiscard]] Settings SettledByWord2VecStart(const MethodOptions& options, Start start);

// The corpus must outlive the method.
[[nodiscard]] std::unique_ptr<StreamMethod> MakeWord2Vec(Word2VecVariant variant,
                                                         const MethodOptions& options,
                                                         const Corpus& corpus, Start start,
                                                         int threads);

}  // namespace wordshard
