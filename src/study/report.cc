#include "wordshard/study/report.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <vector>

#include "wordshard/base/error.h"

namespace wordshard {
namespace {

namespace fs = std::filesystem;

// The program is in PREFIX/bin once installed, and beside share/ in a build folder.
std::string PackageFolder() {
  const fs::path here = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& prefix : {here, here.parent_path()}) {
    const fs::path folder = prefix / "share/wordshard/python";
    if (fs::exists(folder / "study_report")) return folder;
  }
  throw Error("share/wordshard/python is not beside '{}'. Use 'cmake --install' to move wordshard.",
              here.string());
}

}  // namespace

std::string DefaultPython() {
  return fs::exists("/usr/bin/python3") ? "/usr/bin/python3" : "python3";
}

void WriteReport(const std::string& python, const std::string& folder) {
  std::vector<std::string> arguments = {
      python,
      "-B",
      "-c",
      "import runpy, sys; sys.path[0] = sys.argv.pop(1); runpy.run_module('study_report')",
      PackageFolder(),
      folder};
  std::vector<char*> pointers(arguments.size() + 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
  pid_t child = 0;
  errno = posix_spawnp(&child, python.c_str(), nullptr, nullptr, pointers.data(), environ);
  if (errno != 0) throw SystemError("draw the report with", python);
  int status = 0;
  if (waitpid(child, &status, 0) == child && status == 0) return;
  throw Error(
      "'{}' could not draw the report. The models and scores are kept; name another with --python.",
      python);
}

}  // namespace wordshard
