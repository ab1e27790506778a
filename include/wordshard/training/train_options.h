// All that can be asked of a training run, declared once for the command, studies and Python.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "wordshard/checkpoints/checkpoints.h"
#include "wordshard/eval/evaluation.h"
#include "wordshard/job/job.h"
#include "wordshard/methods/method_table.h"
#include "wordshard/text/file_uses.h"

namespace wordshard {

// Each field is the option of its name, or a group of them.
struct TrainOptions {
  enum class Output { kOptional, kRequired };

  Recipe recipe;
  std::vector<std::string> corpus;
  std::string counts;
  std::string output;  // If empty, a temporary file takes the model.
  std::string init;
  bool freeze = false;
  TextOptions text;
  TestPaths tests;
  EvalOptions eval;
  ResourceOptions resources;
  CheckpointOptions checkpoint;
  std::string log;

  // A starting model or a counts file may settle an option that is not given, but not contradict
  // one that is. Any that differs from its default counts as given too.
  std::set<std::string> given;
  std::string config;  // The file that gave some of them, which no output may replace.
  // Every rank calls it after training, and it may communicate. The last rank's result joins the
  // model's attributes.
  std::function<Settings(bool resumed)> more_attributes;

  // From names and values as the command takes them, without the dashes in front. A list's name
  // repeats, and a switch is "true" or "false".
  [[nodiscard]] static TrainOptions From(
      const std::vector<std::pair<std::string, std::string>>& values);

  void Declare(OptionSet& option, Output need = Output::kOptional);
  // Sets `given` and `config`, once what Declare declared has been parsed.
  void NoteGiven(const OptionSet& parsed);
  [[nodiscard]] FileUses Files() const;
};

}  // namespace wordshard
