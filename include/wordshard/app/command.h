// What each of the program's commands provides, and the table of them.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "wordshard/base/options.h"
#include "wordshard/text/file_uses.h"

namespace wordshard {

class Command {
 public:
  virtual ~Command() = default;
  virtual void Declare(OptionSet& option) = 0;
  // Completes the parsed options, on every rank. It writes nothing, and does not communicate.
  virtual void Settle(OptionSet& /*parsed*/) {}
  // All that the command reads and writes, but for --config.
  [[nodiscard]] virtual FileUses Files() const = 0;
  // Returns the exit status.
  virtual int Run(const OptionSet& parsed) = 0;
};

struct CommandEntry {
  std::string name;
  std::string summary;
  bool collective;  // Otherwise it runs on rank 0 alone, and needs no MPI.
  std::unique_ptr<Command> (*make)();
};

[[nodiscard]] std::span<const CommandEntry> Commands();

// Settles the command, checks its files, and runs it. INT, TERM and HUP then leave no partial file.
[[nodiscard]] int RunCommand(Command& command, OptionSet& parsed, bool collective);

// Results go to stdout. Throws if they cannot be written.
void Print(std::string_view text);

std::unique_ptr<Command> MakeTrainCommand();
std::unique_ptr<Command> MakeCountCommand();
std::unique_ptr<Command> MakeEvalCommand();
std::unique_ptr<Command> MakeNeighborsCommand();
std::unique_ptr<Command> MakeAnalogyCommand();
std::unique_ptr<Command> MakeVectorsCommand();
std::unique_ptr<Command> MakeSimilarityCommand();
std::unique_ptr<Command> MakeEmbedCommand();
std::unique_ptr<Command> MakeAlignCommand();
std::unique_ptr<Command> MakeCompareCommand();
std::unique_ptr<Command> MakeConvertCommand();
std::unique_ptr<Command> MakePrepareCommand();
std::unique_ptr<Command> MakeStudyCommand();
std::unique_ptr<Command> MakeInfoCommand();
std::unique_ptr<Command> MakeDefaultsCommand();

}  // namespace wordshard
