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
#include "wordshard/comm/session.h"
#include "wordshard/dist/checkpoints.h"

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
  void Parse(std::span<const std::string> arguments) {
    if (arguments.empty()) throw Error("name a command.\n\n{}", Overview());
    if (AsksForHelp(arguments[0]) || arguments[0] == "help") {
      answer_ = Overview();
      return;
    }
    if (arguments[0] == "--version") {
      answer_ = fmt::format("wordshard {}\n", Version());
      return;
    }
    const auto entry = std::ranges::find(Commands(), arguments[0], &CommandEntry::name);
    if (entry == Commands().end()) throw UnknownCommand(arguments[0]);
    command_ = entry->make();
    command_->Declare(options_);
    if (std::any_of(arguments.begin(), std::ranges::find(arguments, "--"), AsksForHelp)) {
      answer_ = fmt::format("{}\n\nUsage: wordshard {} {}\n{}", entry->summary, entry->name,
                            options_.Usage(), options_.Help());
      return;
    }
    options_.Parse(arguments.subspan(1));
    collective_ = entry->collective;
  }

  [[nodiscard]] bool collective() const { return collective_; }

  int Run() {
    if (answer_.empty()) return command_->Run(options_);
    Print(answer_);
    return EXIT_SUCCESS;
  }

 private:
  std::string answer_;
  std::unique_ptr<Command> command_;
  OptionSet options_;
  bool collective_ = false;
};

void Report(const std::exception& error) { Say("wordshard: " + Explain(error)); }

// `prepare` does not communicate.
int RunOnAllRanks(Invocation& invocation, const std::function<void()>& prepare) {
  const MpiSession session;
  const Communicator world = Communicator::World();
  try {
    world.Together(prepare);
    if (invocation.collective()) return invocation.Run();
    int status = EXIT_SUCCESS;
    world.Together([&] { status = world.is_coordinator() ? invocation.Run() : EXIT_SUCCESS; });
    return world.Allreduce(status, Reduction::kMax);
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
    Invocation invocation;
    if (StartedByLauncher()) return RunOnAllRanks(invocation, [&] { invocation.Parse(arguments); });
    invocation.Parse(arguments);
    return invocation.collective() ? RunOnAllRanks(invocation, [] {}) : invocation.Run();
  } catch (const std::exception& error) {
    Report(error);
    return EXIT_FAILURE;
  }
}

}  // namespace wordshard
