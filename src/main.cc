#include <malloc.h>

#include "wordshard/app/program.h"
#include "wordshard/comm/ucx.h"

[[gnu::used, gnu::section(".preinit_array")]] static auto* first = wordshard::BeforeUcxStarts;

// Each change to a process's mappings stops its other threads' changes and some of their page
// faults. So every thread gets a heap of its own, which starts large and holds all but huge blocks.
static void ShapeHeapsForThreads() {
  mallopt(M_ARENA_MAX, 1024);
  mallopt(M_TOP_PAD, 16 << 20);
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
}

int main(int argc, char** argv) {
  wordshard::AfterUcxStarts();
  ShapeHeapsForThreads();
  return wordshard::RunProgram({argv + 1, argv + argc});
}
