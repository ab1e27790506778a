#include "wordshard/app/command.h"

#include <csignal>
#include <cstdio>
#include <vector>

#include "wordshard/base/error.h"
#include "wordshard/comm/communicator.h"
#include "wordshard/methods/method_table.h"
#include "wordshard/store/atomic_file.h"

namespace wordshard {
namespace {

void CleanUpOnStopSignals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue;  // As under nohup.
    action.sa_handler = [](int signal) {
      RemovePartialFiles();
      std::signal(signal, SIG_DFL);
      std::raise(signal);
    };
    sigaction(number, &action, nullptr);
  }
}

}  // namespace

std::span<const CommandEntry> Commands() {
  static const std::vector<CommandEntry> commands = {
      {"train", "Train word vectors, and write them to an HDF5 file.", true, MakeTrainCommand},
      {"count", fmt::format("Count co-occurrences once, for {}.", CountingFamilies()), true,
       MakeCountCommand},
      {"eval", "Score vectors on similarity, analogy, synonym and association tests.", false,
       MakeEvalCommand},
      {"neighbors", "List the nearest words to each word.", false, MakeNeighborsCommand},
      {"analogy", "Answer 'A is to B as C is to what?'.", false, MakeAnalogyCommand},
      {"vectors", "Print each word's vector.", false, MakeVectorsCommand},
      {"similarity", "Print the cosine of each two words.", false, MakeSimilarityCommand},
      {"embed", "Print a vector for each line of standard input.", false, MakeEmbedCommand},
      {"align", "Rotate one model into another's space.", false, MakeAlignCommand},
      {"compare", "Find how stable each word is across runs, or which words changed.", false,
       MakeCompareCommand},
      {"convert", "Write vectors or counts in another format.", false, MakeConvertCommand},
      {"prepare", "Write a clean corpus from text, JSON Lines or a Wikipedia dump.", false,
       MakePrepareCommand},
      {"study", "Train and score a grid of models, and write a report that compares them.", true,
       MakeStudyCommand},
      {"info", "Describe a file of vectors, counts or a checkpoint.", false, MakeInfoCommand},
      {"defaults", "Print as JSON the settings that a method would train with.", false,
       MakeDefaultsCommand},
  };
  return commands;
}

int RunCommand(Command& command, OptionSet& parsed, bool collective) {
  CleanUpOnStopSignals();
  const auto prepare = [&](bool writes) {
    command.Settle(parsed);
    if (!writes) return;
    FileUses files = command.Files();
    if (parsed.given("config")) files.Reads("the config", ToString(parsed.Values()["config"]));
    files.Check();
  };
  if (collective) {
    const Communicator world = Communicator::World();
    world.Together([&] { prepare(world.is_last()); });
  } else {
    prepare(true);
  }
  return command.Run(parsed);
}

void Print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw SystemError("write", "standard output");
  }
}

}  // namespace wordshard
