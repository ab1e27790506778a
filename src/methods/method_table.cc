#include "wordshard/methods/method_table.h"

#include <algorithm>

#include "wordshard/base/strings.h"
#include "wordshard/methods/glove.h"
#include "wordshard/methods/swivel.h"
#include "wordshard/methods/word2vec.h"

namespace wordshard {
namespace {

template <class Options>
void Group(MethodOptions& options, OptionSet& option) {
  options.Of<Options>().Declare(option);
}

void Counting(MethodOptions& options, OptionSet& option) { options.counting.Declare(option); }

template <Word2VecVariant kVariant>
Method Word2Vec(const char* name) {
  Method method = {
      .name = name,
      .family = kVariant.subwords ? "fastText" : "word2vec",
      .groups = {Group<PredictionOptions>},
      .fill_defaults =
          [](MethodOptions& options, std::uint64_t tokens) {
            FillWord2VecDefaults(kVariant, options, tokens);
          },
      .settled_by = SettledByWord2VecStart,
      .make_stream =
          [](const MethodOptions& options, const Corpus& corpus, Start start, int threads) {
            return MakeWord2Vec(kVariant, options, corpus, start, threads);
          }};
  method.remedy_for_no_pairs = "Set --sample 0.";
  if (kVariant.subwords) {
    method.groups.push_back(Group<NgramOptions>);
    method.size_options += ", --buckets";
  }
  if (kVariant.positions) {
    method.family = "positional CBOW";
    method.groups.push_back(Group<PositionOptions>);
  }
  return method;
}

template <class Predicate>
std::string FamiliesWhere(const Predicate& wanted) {
  std::vector<std::string> families;
  for (const Method& method : Methods()) {
    if (wanted(method) && std::ranges::count(families, method.family) == 0) {
      families.push_back(method.family);
    }
  }
  const std::string others = Join(std::span(families).first(families.size() - 1), ", ");
  return others + (others.empty() ? "" : " and ") + families.back();
}

}  // namespace

std::span<const Method> Methods() {
  static const std::vector<Method> methods = {
      Word2Vec<Word2VecVariant{}>("skipgram"),
      Word2Vec<Word2VecVariant{.cbow = true}>("cbow"),
      Word2Vec<Word2VecVariant{.subwords = true}>("fasttext-skipgram"),
      Word2Vec<Word2VecVariant{.cbow = true, .subwords = true}>("fasttext-cbow"),
      {.name = "glove",
       .family = "GloVe",
       .groups = {Counting, Group<GloveOptions>},
       .fill_defaults = FillGloveDefaults,
       .make_block = MakeGlove,
       .fewest_tokens = 5'000'000},
      {.name = "wove",
       .family = "WOVe",
       .groups = {Counting, Group<GloveOptions>, Group<WoveOptions>},
       .fill_defaults = FillWoveDefaults,
       .settled_by = SettledByWoveStart,
       .make_block = MakeWove,
       .fewest_tokens = 5'000'000,
       .holds_narrower = WoveHoldsNarrower,
       .write_narrower = WriteNarrowerWove},
      {.name = "swivel",
       .family = "Swivel",
       .groups = {Counting, Group<SwivelOptions>},
       .fill_defaults = FillSwivelDefaults,
       .make_block = MakeSwivel},
      Word2Vec<Word2VecVariant{.cbow = true, .positions = true}>("positional-cbow"),
      Word2Vec<Word2VecVariant{.cbow = true, .subwords = true, .positions = true}>(
          "positional-fasttext-cbow"),
  };
  return methods;
}

std::string CountingFamilies() {
  return FamiliesWhere([](const Method& method) { return method.trains_on_counts(); });
}

int DefaultCountingWindow() {
  int widest = 1;
  for (const Method& method : Methods()) {
    MethodOptions options;
    method.fill_defaults(options, 0);
    if (method.trains_on_counts()) widest = std::max(widest, options.common.window);
  }
  return widest;
}

void MethodOptions::Declare(OptionSet& option) {
  option.Section("Training");
  common.Declare(option);
  std::vector<DeclareGroup> declared;
  for (const Method& method : Methods()) {
    for (const DeclareGroup group : method.groups) {
      if (std::ranges::count(declared, group) > 0) continue;
      declared.push_back(group);
      option.Section(FamiliesWhere(
          [&](const Method& user) { return std::ranges::count(user.groups, group) > 0; }));
      group(*this, option);
    }
  }
}

void Recipe::DeclareMethod(OptionSet& option) {
  std::vector<std::string> names;
  for (const Method& method : Methods()) names.push_back(method.name);
  option.Choice("method", method_index, names, "What to train.");
  option.Required();
}

void Recipe::Check() const {
  // Contradictions show once the open options have values, whatever the corpus's size.
  MethodOptions filled = options;
  method().fill_defaults(filled, 0);
}

std::optional<CountsShape> Recipe::CountsNeeded() const {
  if (!method().trains_on_counts() || options.common.resample) return std::nullopt;
  return CountsShape{options.common.window, options.counting};
}

Settings Recipe::SettledBy(Start start) const {
  Settings settled = method().settled_by ? method().settled_by(options, start) : Settings();
  settled.emplace("dim", static_cast<std::int64_t>(start.model->dim()));
  return settled;
}

bool Recipe::HoldsNarrowerWindows() const {
  return method().holds_narrower != nullptr && method().holds_narrower(options);
}

Settings Recipe::Used() const {
  Recipe copy = *this;
  OptionSet used;
  copy.DeclareMethod(used);
  copy.options.common.Declare(used);
  for (const DeclareGroup group : method().groups) group(copy.options, used);
  return used.Values();
}

Settings Recipe::Unrecorded() const {
  Recipe reference{method_index,
                   {.common = {.preset = Preset::kReference, .dim = options.common.dim}}};
  reference.FillDefaults(0);
  return reference.Used();
}

}  // namespace wordshard
