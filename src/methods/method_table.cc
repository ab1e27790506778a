#include "wordshard/methods/method_table.h"

#include "wordshard/methods/glove.h"
#include "wordshard/methods/swivel.h"
#include "wordshard/methods/word2vec.h"

namespace wordshard {
namespace {

template <auto... kGroups>
void Uses(MethodOptions& options, OptionSet& option) {
  ((options.*kGroups).Declare(option), ...);
}

template <bool kCbow, bool kSubwords>
std::unique_ptr<StreamMethod> Word2Vec(const MethodOptions& options, const Corpus& corpus,
                                       const Model* start) {
  return MakeWord2Vec({kCbow, kSubwords}, options, corpus, start);
}

}  // namespace

std::span<const Method> Methods() {
  using O = MethodOptions;
  static const std::vector<Method> methods = {
      {"skipgram", 5, 5, 0.025, Uses<&O::prediction>, Word2Vec<false, false>},
      {"cbow", 5, 5, 0.05, Uses<&O::prediction>, Word2Vec<true, false>},
      {"fasttext-skipgram", 5, 5, 0.05, Uses<&O::prediction, &O::ngrams>, Word2Vec<false, true>},
      {"fasttext-cbow", 5, 5, 0.05, Uses<&O::prediction, &O::ngrams>, Word2Vec<true, true>},
      {"glove", 5, 15, 0.05, Uses<&O::counting, &O::glove>, nullptr, MakeGlove},
      {"wove", 5, 15, 0.05, Uses<&O::counting, &O::glove, &O::wove>, nullptr, MakeWove},
      {"swivel", 10, 10, 0.1, Uses<&O::counting, &O::swivel>, nullptr, MakeSwivel},
  };
  return methods;
}

void Recipe::DeclareMethod(OptionSet& option) {
  std::vector<std::string> names;
  for (const Method& method : Methods()) names.push_back(method.name);
  option.Choice("method", method_index, names, "What to train.");
  option.Required();
}

void Recipe::FillDefaults() {
  CommonOptions& common = options.common;
  if (common.window == 0) common.window = method().window;
  if (common.epochs == 0) common.epochs = method().epochs;
  if (common.learning_rate == 0) common.learning_rate = method().learning_rate;
}

Settings Recipe::Used() const {
  Recipe copy = *this;
  OptionSet used;
  copy.DeclareMethod(used);
  copy.options.common.Declare(used);
  method().declare(copy.options, used);
  return used.Values();
}

}  // namespace wordshard
