#include <csignal>

#include "wordshard/app/program.h"

namespace {

// Some builds of MPI load UCX, which takes SIGHUP for its debugging before main is reached. The
// program would then outlive its terminal. Only .preinit_array runs before that.
struct sigaction inherited_hangup;
void SaveHangup(int, char**, char**) { sigaction(SIGHUP, nullptr, &inherited_hangup); }
[[gnu::used, gnu::section(".preinit_array")]] auto* save_hangup = SaveHangup;

}  // namespace

int main(int argc, char** argv) {
  sigaction(SIGHUP, &inherited_hangup, nullptr);
  return wordshard::RunProgram({argv + 1, argv + argc});
}
