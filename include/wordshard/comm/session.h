// Starts and ends MPI, and refuses launches that cannot work.
#pragma once

namespace wordshard {

// MPI is started only if a launcher started several copies of the program.
class MpiSession {
 public:
  // Throws where the copies would not be joined into one job.
  MpiSession();
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
  ~MpiSession();

  // Whether MPI is running. Until then the world is this process alone.
  [[nodiscard]] static bool started();
  // Ends every rank, wherever it is.
  [[noreturn]] static void Abort(int status);
};

}  // namespace wordshard
