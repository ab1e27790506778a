// word2vec, and fastText, which is word2vec with a word's n-grams among its input rows.
#pragma once

#include <memory>

#include "wordshard/methods/method_options.h"
#include "wordshard/methods/stream_method.h"
#include "wordshard/model/model.h"

namespace wordshard {

struct Word2VecVariant {
  bool cbow = false;
  bool subwords = false;
};

// `start`, if not null, gives the starting values of the words that it has. It and the corpus must
// outlive the method.
[[nodiscard]] std::unique_ptr<StreamMethod> MakeWord2Vec(Word2VecVariant variant,
                                                         const MethodOptions& options,
                                                         const Corpus& corpus, const Model* start);

}  // namespace wordshard
