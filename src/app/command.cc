#include "wordshard/app/command.h"

#include <cstdio>
#include <vector>

#include "wordshard/base/error.h"

namespace wordshard {

std::span<const CommandEntry> Commands() {
  static const std::vector<CommandEntry> commands = {
      {"train", "Train word vectors, and write them to an HDF5 file.", true, MakeTrainCommand},
      {"count", "Count co-occurrences once, for GloVe, WOVe and Swivel.", true, MakeCountCommand},
      {"eval", "Score vectors on similarity, analogy and synonym tests.", false, MakeEvalCommand},
      {"neighbors", "List the nearest words to each word.", false, MakeNeighborsCommand},
      {"analogy", "Answer 'A is to B as C is to what?'.", false, MakeAnalogyCommand},
      {"vectors", "Print each word's vector.", false, MakeVectorsCommand},
      {"convert", "Write vectors or counts in another format.", false, MakeConvertCommand},
      {"prepare", "Write a clean corpus from text, JSON Lines or a Wikipedia dump.", false,
       MakePrepareCommand},
      {"study", "Train and score a grid of models, and write a report that compares them.", true,
       MakeStudyCommand},
      {"info", "Describe a file of vectors, counts or a checkpoint.", false, MakeInfoCommand},
  };
  return commands;
}

void Print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw SystemError("write", "standard output");
  }
}

}  // namespace wordshard
