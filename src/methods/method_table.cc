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

template <Word2VecVariant kVariant>
Method Word2Vec(const char* name) {
  using O = MethodOptions;
  return {name, kVariant.subwords ? Uses<&O::prediction, &O::ngrams> : Uses<&O::prediction>,
          [](O& options, std::uint64_t tokens) { FillWord2VecDefaults(kVariant, options, tokens); },
          SettledByWord2VecStart,
          [](const O& options, const Corpus& corpus, Start start) {
            return MakeWord2Vec(kVariant, options, corpus, start);
          }};
}

}  // namespace

std::span<const Method> Methods() {
  using O = MethodOptions;
  static const std::vector<Method> methods = {
      Word2Vec<Word2VecVariant{}>("skipgram"),
      Word2Vec<Word2VecVariant{.cbow = true}>("cbow"),
      Word2Vec<Word2VecVariant{.subwords = true}>("fasttext-skipgram"),
      Word2Vec<Word2VecVariant{.cbow = true, .subwords = true}>("fasttext-cbow"),
      {"glove", Uses<&O::counting, &O::glove>, FillGloveDefaults, nullptr, nullptr, MakeGlove,
       5'000'000},
      {"wove", Uses<&O::counting, &O::glove, &O::wove>, FillWoveDefaults, SettledByWoveStart,
       nullptr, MakeWove, 5'000'000},
      {"swivel", Uses<&O::counting, &O::swivel>, FillSwivelDefaults, nullptr, nullptr, MakeSwivel},
  };
  return methods;
}

void Recipe::DeclareMethod(OptionSet& option) {
  std::vector<std::string> names;
  for (const Method& method : Methods()) names.push_back(method.name);
  option.Choice("method", method_index, names, "What to train.");
  option.Required();
}

Settings Recipe::Follow(Start start) {
  Settings settled = method().settled_by ? method().settled_by(options, start) : Settings();
  settled.emplace("dim", static_cast<std::int64_t>(start.model->dim()));
  std::vector<ConfigEntry> entries;
  for (const auto& [key, value] : settled)
    entries.push_back({.name = OptionName(key), .value = ToString(value)});
  OptionSet declared;
  options.Declare(declared);
  declared.Apply(entries);
  return settled;
}

Settings Recipe::Used() const {
  Recipe copy = *this;
  OptionSet used;
  copy.DeclareMethod(used);
  copy.options.common.Declare(used);
  method().declare(copy.options, used);
  return used.Values();
}

Settings Recipe::Unrecorded() const {
  Recipe reference{method_index,
                   {.common = {.preset = Preset::kReference, .dim = options.common.dim}}};
  reference.FillDefaults(0);
  return reference.Used();
}

}  // namespace wordshard
