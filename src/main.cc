#include "wordshard/app/program.h"

int main(int argc, char** argv) { return wordshard::RunProgram({argv + 1, argv + argc}); }
