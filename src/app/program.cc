#include "wordshard/app/program.h"

#include <sysexits.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <optional>

#include "wordshard/app/command.h"
#include "wordshard/base/option_hints.h"
#include "wordshard/base/progress.h"
#include "wordshard/base/version.h"
#include "wordshard/checkpoints/checkpoints.h"
#include "wordshard/comm/launch.h"
#include "wordshard/comm/session.h"

namespace wordshard {
namespace {

bool AsksForHelp(const std::string& argument) { return argument == "--help" || argument == "-h"; }

std::string Overview() {
  std::string text =
      "wordshard trains and compares word vectors.\n\n"
      "Usage: [mpirun -np N] wordshard COMMAND ...\n\nCommands:\n";
  for (const CommandEntry& entry : Commands()) {
    text += fmt::format("  {:<11}{}\n", entry.name, entry.summary);
  }
  return text + "\n'wordshard COMMAND --help' lists a command's options.\n";
}

Error UnknownCommand(const std::string& typed) {
  std::vector<std::string> names;
  for (const CommandEntry& entry : Commands()) names.push_back(entry.name);
  const auto nearest = NearestName(typed, names);
  return Error("there is no command '{}'; {}.", typed,
               nearest ? "use " + *nearest : "--help lists them");
}

// A command line, understood but not yet acted on.
class Invocation {
 public:
  explicit Invocation(std::span<const std::string> arguments) : arguments_(arguments) {
    if (arguments.empty()) return;
    const auto entry = std::ranges::find(Commands(), arguments[0], &CommandEntry::name);
    if (entry != Commands().end()) entry_ = &*entry;
    if (AsksForHelp(arguments[0]) || arguments[0] == "help") answer_ = Overview();
    if (arguments[0] == "--version") answer_ = fmt::format("wordshard {}\n", Version());
    if (entry_ == nullptr) return;
    command_ = entry_->make();
    command_->Declare(options_);
    if (std::any_of(arguments.begin(), std::ranges::find(arguments, "--"), AsksForHelp)) {
      answer_ = fmt::format("{}\n\nUsage: wordshard {} {}\n{}", entry_->summary, entry_->name,
                            options_.Usage(), options_.Help());
    }
  }

  // An unknown command counts, so that it fails on every rank with one message.
  [[nodiscard]] bool collective() const {
    return answer_.empty() && (entry_ == nullptr || entry_->collective);
  }

  void Parse() {
    if (!answer_.empty()) return;
    if (arguments_.empty()) throw Error("name a command.\n\n{}", Overview());
    if (entry_ == nullptr) throw UnknownCommand(arguments_[0]);
    options_.Parse(arguments_.subspan(1));
  }

  int Run() {
    if (answer_.empty()) return RunCommand(*command_, options_, entry_->collective);
    Print(answer_);
    return EXIT_SUCCESS;
  }

 private:
  std::span<const std::string> arguments_;
  const CommandEntry* entry_ = nullptr;
  std::string answer_;
  std::unique_ptr<Command> command_;
  OptionSet options_;
};

void Report(const std::exception& error) { Say("wordshard: " + Explain(error)); }

int RunOnAllRanks(Invocation& invocation) {
  const MpiSession session;
  const Communicator world = Communicator::World();
  try {
    world.Together([&] { invocation.Parse(); });
    return invocation.Run();
  } catch (const AgreedError& error) {
    if (world.is_coordinator()) Report(error);
    return dynamic_cast<const StoppedAtCheckpoint*>(&error) ? EX_TEMPFAIL : EXIT_FAILURE;
  } catch (const std::exception& error) {
    Report(error);
    if (world.size() > 1) MpiSession::Abort(EXIT_FAILURE);
    return EXIT_FAILURE;
  }
}

}  // namespace

int RunProgram(const std::vector<std::string>& arguments) {
  CatchCheckpointSignal();
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit then fails the write, which is reported.
  try {
    Invocation invocation(arguments);
    if (invocation.collective()) return RunOnAllRanks(invocation);
    // A launcher's step can start MPI only once, so that is left to a command that needs it.
    if (!IsFirstRank()) return EXIT_SUCCESS;
    invocation.Parse();
    return invocation.Run();
  } catch (const std::exception& error) {
    Report(error);
    return EXIT_FAILURE;
  }
}

}  // namespace wordshard
