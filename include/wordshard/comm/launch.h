// What the launcher, if there is one, says about this process. None of it calls MPI.
#pragma once

namespace wordshard {

struct Launch {
  int rank = 0;
  int copies = 1;         // Zero where the launcher does not say.
  bool joinable = false;  // Whether our MPI library can join the copies into one job.
};

[[nodiscard]] Launch CurrentLaunch();

// Whether no network will be used. It is safe to call before the C++ library has started.
[[nodiscard]] bool SurelyOnOneNode();

// Whether a command that needs no MPI is this process's to run, and not another rank's.
[[nodiscard]] bool IsFirstRank();

}  // namespace wordshard
