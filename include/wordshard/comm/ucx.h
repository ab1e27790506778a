// Some builds of MPI link UCX, a library for fast networks, which acts as soon as it is loaded.
// These undo that. They are for a program's main file, not for a library.
#pragma once

namespace wordshard {

// For .preinit_array, which alone runs before UCX does. A run on one node starts itself again with
// UCX's memory hooks turned off, since installing them takes a tenth of a second or more.
void BeforeUcxStarts(int count, char** arguments, char** variables);

// For main. UCX takes SIGHUP for its debugging, so the program would outlive its terminal.
void AfterUcxStarts();

}  // namespace wordshard
