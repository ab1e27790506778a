// Starts and ends MPI, and recognises launches that cannot work.
#pragma once

namespace wordshard {

// Whether mpirun or srun started this process.
[[nodiscard]] bool StartedByLauncher();

class MpiSession {
 public:
  // Throws, before touching MPI, where the launcher would not join the ranks into one job.
  MpiSession();
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
  ~MpiSession();

  // Ends every rank, wherever it is.
  [[noreturn]] static void Abort(int status);
};

}  // namespace wordshard
