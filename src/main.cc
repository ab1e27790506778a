#include "wordshard/app/program.h"
#include "wordshard/comm/ucx.h"

[[gnu::used, gnu::section(".preinit_array")]] static auto* first = wordshard::BeforeUcxStarts;

int main(int argc, char** argv) {
  wordshard::AfterUcxStarts();
  return wordshard::RunProgram({argv + 1, argv + argc});
}
