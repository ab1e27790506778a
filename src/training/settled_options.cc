#include "training/settled_options.h"

#include "wordshard/base/version.h"
#include "wordshard/model/conversion.h"
#include "wordshard/model/formats.h"

namespace wordshard {

SettledOptions::SettledOptions(const Job& job, TrainOptions asked, const TrainingText& text)
    : options(std::move(asked)) {
  if (options.recipe.method_index >= Methods().size()) throw Error("--method is missing.");
  MarkGiven();
  options.text.rules.Resolve();
  if (job.world().is_last()) options.Files().Check();
  CheckHdf5Name(options.output);
  CheckSources(text);
  if (!options.init.empty()) {
    start =
        LoadModel(options.init, ModelParts::kAll, [&](std::string_view note) { job.Say(note); });
    options.text.rules.FollowModel(declared_, start->settings, options.init);
    Follow(options.recipe.SettledBy({&*start, options.freeze}), options.init);
  }
  if (!options.counts.empty()) FollowCounts(counts.emplace(options.counts));
  options.recipe.Check();
  WarnOfUnusedOptions(job);
}

// Setting them again also checks the values that a caller put straight into the fields.
void SettledOptions::MarkGiven() {
  options.text.Declare(declared_);
  options.recipe.options.Declare(declared_);
  Settings defaults = SettingsOf(TextOptions());
  defaults.merge(SettingsOf(MethodOptions()));
  for (const auto& [key, value] : declared_.Values()) {
    if (options.given.contains(OptionName(key)) || value != defaults[key]) {
      declared_.Set(key, ToString(value));
    }
  }
}

void SettledOptions::CheckSources(const TrainingText& text) const {
  const bool from_counts = !options.counts.empty();
  const bool from_caller = text.sentences || text.corpus != nullptr;
  if (from_caller && (from_counts || !options.corpus.empty() || (text.sentences && text.corpus))) {
    throw Error("give only one of sentences, a corpus and counts.");
  }
  if (!from_caller && options.corpus.empty() != from_counts) {
    throw Error("give either --corpus or, for {}, --counts.", CountingFamilies());
  }
  const Method& method = options.recipe.method();
  if (from_counts && !method.trains_on_counts()) {
    throw Error("{} trains on text, so it needs --corpus, not --counts.", method.name);
  }
  if (from_counts && options.recipe.options.common.resample) {
    throw Error("--resample draws lines, and counts have none. Use 'count --resample --seed N'.");
  }
  if (options.freeze && options.init.empty()) throw Error("--freeze needs --init.");
  if (text.corpus != nullptr && !options.init.empty()) {
    throw Error("--init adds its words to the vocabulary, so it cannot take a loaded corpus.");
  }
}

// An option that a file settles may be left out, but not contradicted.
void SettledOptions::Follow(const Settings& settled, const std::string& path) {
  const Settings asked = declared_.Values();
  for (const auto& [key, value] : settled) {
    if (declared_.given(OptionName(key)) && asked.at(key) != value) {
      throw Error("--{} differs from what '{}' was made with. Leave it out.", OptionName(key),
                  path);
    }
    declared_.Set(key, ToString(value));
  }
}

void SettledOptions::FollowCounts(const CountsFile& file) {
  const CountsShape& shape = file.shape();
  Follow({{"block_size", std::int64_t{shape.counting.block_size}}}, options.counts);
  if (shape.window == 0 && (declared_.given("window") || declared_.given("weighting"))) {
    throw Error("'{}' came from another program's records, so its window and weighting are fixed.",
                options.counts);
  }
  MethodOptions& method = options.recipe.options;
  if (shape.window > 0) SetIfOpen(method.common.window, shape.window);
  if (!declared_.given("weighting")) method.counting.weighting = shape.counting.weighting;
  options.text.CheckAgainstCounts(declared_, file.origin(), options.counts);
  if (!start) return;
  for (WordId id = 0; id < start->vocabulary.size(); ++id) {
    const std::string_view word = start->vocabulary.word(id);
    if (file.vocabulary().Find(word)) continue;
    throw Error("'{}' lacks the word '{}' of --init. Train from --corpus, which keeps them all.",
                options.counts, word);
  }
}

void SettledOptions::FollowCheckpoint(const Job& job, const Hdf5File& checkpoint) {
  const Settings identity = checkpoint.ReadAttributes("identity");
  options.text.rules.FollowEdition(identity);
  if (!declared_.given("preset")) options.recipe.options.common.preset = PresetOf(identity);
  // Within one version, an option that differs was changed by the user, and that is refused.
  const auto begun_by = identity.find("begun_by_version");
  const std::string version =
      ToString(begun_by != identity.end() ? begun_by->second
                                          : checkpoint.ReadAttributes()["wordshard_version"]);
  if (version == Version()) return;
  job.Say(fmt::format("options that are left out take the values in the checkpoint of version {}",
                      version));
  const auto take = [&](const std::string& key, const Setting& value) {
    if (key != "method" && !declared_.given(OptionName(key))) declared_.Set(key, ToString(value));
  };
  for (const auto& [key, value] : options.recipe.Used()) {
    if (identity.contains(key)) take(key, identity.at(key));
  }
  // After those, since some of these follow the dimension.
  for (const auto& [key, value] : options.recipe.Unrecorded()) take(key, value);
}

void SettledOptions::WarnOfUnusedOptions(const Job& job) const {
  const Settings used = options.recipe.Used();
  for (const auto& [key, value] : SettingsOf(options.recipe.options)) {
    const std::string name = OptionName(key);
    if (used.contains(key) || !options.given.contains(name)) continue;
    job.Say(fmt::format("warning: --{} has no effect on {}", name, options.recipe.method().name));
  }
}

}  // namespace wordshard
