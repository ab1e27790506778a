#include "wordshard/comm/ucx.h"

#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

#include "wordshard/comm/launch.h"

namespace wordshard {
namespace {

struct sigaction inherited_hangup;

bool HooksAreLoaded() {
  const auto is_hooks = [](dl_phdr_info* library, std::size_t, void*) {
    return std::strstr(library->dlpi_name, "/libucm.") != nullptr ? 1 : 0;
  };
  return dl_iterate_phdr(is_hooks, nullptr) != 0;
}

}  // namespace

void BeforeUcxStarts(int /*count*/, char** arguments, char** variables) {
  sigaction(SIGHUP, nullptr, &inherited_hangup);
  // AT_BASE is zero if the loader was run by name, and then the program's path is not known.
  if (!HooksAreLoaded() || getauxval(AT_BASE) == 0) return;
  // The C library has yet to do this, and will then drop what setenv adds.
  environ = variables;
  if (std::getenv("UCX_MEM_EVENTS") != nullptr || !SurelyOnOneNode()) return;
  if (setenv("UCX_MEM_EVENTS", "no", 0) != 0) return;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  execv(reinterpret_cast<const char*>(getauxval(AT_EXECFN)), arguments);
}

void AfterUcxStarts() { sigaction(SIGHUP, &inherited_hangup, nullptr); }

}  // namespace wordshard
