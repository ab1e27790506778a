#include "wordshard/study/report.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <optional>
#include <vector>

#include "wordshard/base/error.h"

namespace wordshard {
namespace {

namespace fs = std::filesystem;

fs::path ProgramFolder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

// The program is in PREFIX/bin once installed, and beside share/ in a build folder.
std::string PackageFolder() {
  const fs::path here = ProgramFolder();
  for (const fs::path& prefix : {here, here.parent_path()}) {
    const fs::path folder = prefix / "share/wordshard/python";
    if (fs::exists(folder / "study_report")) return folder;
  }
  throw Error("share/wordshard/python is not beside '{}'. Use 'cmake --install' to move wordshard.",
              here.string());
}

// Whether the program succeeds. Empty, with errno set, if it cannot be started.
std::optional<bool> Succeeds(std::vector<std::string> arguments) {
  std::vector<char*> pointers(arguments.size() + 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
  pid_t child = 0;
  errno = posix_spawnp(&child, pointers[0], nullptr, nullptr, pointers.data(), environ);
  if (errno != 0) return std::nullopt;
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

std::string DefaultPython() {
  // That of a conda package, of a build from conda, of the system, and of a site's module.
  const std::vector<std::string> pythons = {ProgramFolder() / "python3",
                                            ProgramFolder() / "env/bin/python3", "/usr/bin/python3",
                                            "python3"};
  const std::string check =
      "import sys; sys.path.pop(0); from importlib.util import find_spec; "
      "sys.exit(not all(map(find_spec, ['numpy', 'scipy', 'matplotlib'])))";
  for (const std::string& python : pythons) {
    if (Succeeds({python, "-c", check}).value_or(false)) return python;
  }
  return pythons.back();
}

void WriteReport(const std::string& python, const std::string& folder) {
  const std::optional<bool> drawn = Succeeds(
      {python, "-B", "-c",
       "import runpy, sys; sys.path[0] = sys.argv.pop(1); runpy.run_module('study_report')",
       PackageFolder(), folder});
  if (!drawn) throw SystemError("draw the report with", python);
  if (*drawn) return;
  throw Error(
      "'{}' could not draw the report. The models and scores are kept; name another with --python.",
      python);
}

}  // namespace wordshard
