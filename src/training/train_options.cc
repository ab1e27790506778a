#include "wordshard/training/train_options.h"

#include "wordshard/eval/test_set_options.h"
#include "wordshard/text/corpus_options.h"

namespace wordshard {

TrainOptions TrainOptions::From(const std::vector<std::pair<std::string, std::string>>& values) {
  TrainOptions options;
  OptionSet declared;
  options.Declare(declared);
  for (const auto& [name, value] : values) declared.Set(name, value);
  declared.Parse({});
  options.NoteGiven(declared);
  return options;
}

void TrainOptions::Declare(OptionSet& option, Output need) {
  recipe.DeclareMethod(option);
  DeclareCorpus(option, corpus);
  option("counts", counts, "FILE",
         fmt::format("A file from 'count', in place of a corpus, for {}.", CountingFamilies())
             .c_str());
  option("output", output, "MODEL.h5", "Where to write the model.");
  if (need == Output::kRequired) option.Required();
  option("init", init, "VECTORS", "Start from this model. Its words stay, and new ones join them.");
  option("freeze", freeze, "Keep the vectors of the words of --init, and train only new words.");
  option.AcceptConfigFile();
  option.Section("Text");
  text.Declare(option);
  recipe.options.Declare(option);
  option.Section("Evaluation after training");
  DeclareTestSets(option, tests);
  eval.Declare(option);
  option.Section("Running");
  resources.Declare(option);
  checkpoint.Declare(option);
  option("log", log, "FILE", "Append loss, speed, traffic and waiting as JSON lines.");
}

void TrainOptions::NoteGiven(const OptionSet& parsed) {
  for (const Option& option : parsed.options()) {
    if (option.given) given.insert(option.name);
  }
  config = ToString(parsed.Values()["config"]);
}

FileUses TrainOptions::Files() const {
  using enum FileUses::Writing;
  FileUses files;
  ReadsText(files, corpus, text);
  ReadsTestSets(files, tests);
  files.Reads("the config", config).Reads("--counts", counts).Reads("--init", init);
  files.Writes("--output", output);
  if (Hdf5File::IsHdf5(init) && !output.empty()) files.MayReplace("--init");
  files.Writes("--log", log, kAppends).Writes("--checkpoint", checkpoint.folder, kManages);
  if (checkpoint.folder.empty()) return files;
  const std::string stem = checkpoint.folder + "/checkpoint";
  for (const char* ending : {".h5", ".finished", ".lock"}) {
    files.Writes("--checkpoint", stem + ending, kManages);
  }
  if (counts.empty()) files.Writes("--checkpoint", stem + "-counts.h5", kManages);
  return files;
}

}  // namespace wordshard
