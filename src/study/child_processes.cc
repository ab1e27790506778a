#include "study/child_processes.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <future>
#include <map>

#include "wordshard/base/progress.h"

namespace wordshard {
namespace {

[[noreturn]] void BeChild(pid_t parent, const std::function<void()>& work) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != parent) _exit(EXIT_FAILURE);
  try {
    // The forking thread's OpenMP team did not come along. A new thread gets a new one.
    std::async(std::launch::async, work).get();
    _exit(EXIT_SUCCESS);
  } catch (const std::exception& error) {
    Say(Explain(error));
    _exit(EXIT_FAILURE);
  }
}

std::string CauseOf(int status) {
  if (!WIFSIGNALED(status)) return "its process ended with an error, which the log gives.";
  return fmt::format(
      "its process was ended by signal {}.{}", WTERMSIG(status),
      WTERMSIG(status) == SIGKILL ? " If memory ran out, lower --side-by-side." : "");
}

}  // namespace

void RunInChildren(std::size_t count, int at_once, const std::function<void(std::size_t)>& work,
                   const std::function<void(std::size_t, const std::string&)>& failed) {
  std::signal(SIGCHLD, SIG_DFL);  // Where it is ignored, children leave no status.
  const pid_t parent = getpid();
  std::map<pid_t, std::size_t> running;
  for (std::size_t next = 0; next < count || !running.empty();) {
    if (next < count && std::ssize(running) < at_once) {
      const pid_t child = fork();
      if (child == 0) BeChild(parent, [&] { work(next); });
      if (child < 0) throw SystemError("start a process for", "a cell");
      running[child] = next++;
      continue;
    }
    int status = 0;
    const pid_t child = wait(&status);
    if (child < 0 && errno != EINTR) throw SystemError("wait for", "a cell");
    const auto ended = running.extract(child);
    if (ended && status != 0) failed(ended.mapped(), CauseOf(status));
  }
}

}  // namespace wordshard
