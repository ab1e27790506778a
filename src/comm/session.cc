#include "wordshard/comm/session.h"

#include <cstdlib>

#include "comm/mpi_library.h"
#include "wordshard/base/error.h"
#include "wordshard/comm/launch.h"

namespace wordshard {
namespace {

bool mpi_started = false;

Error SeparateCopies(int copies) {
  return Error(
      "the launcher started {} separate copies that cannot see each other, and each would write "
      "the same files. Launch with {}.",
      copies, kLaunchers);
}

}  // namespace

MpiSession::MpiSession() {
  const Launch launch = CurrentLaunch();
  if (launch.copies == 1) return;
  // Open MPI would abort inside MPI_Init.
  if (!launch.joinable) throw SeparateCopies(launch.copies);
  if (SurelyOnOneNode()) {
    // Saves a search for network hardware, which can take a second.
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("OMPI_MCA_btl", "^ofi,openib,tcp,uct", 0);
  }
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  // A library that does not understand the launcher makes a world of each copy.
  if (ranks == 1 && launch.copies > 1) {
    MPI_Finalize();
    throw SeparateCopies(launch.copies);
  }
  mpi_started = true;
}

MpiSession::~MpiSession() {
  if (mpi_started) MPI_Finalize();
  mpi_started = false;
}

bool MpiSession::started() { return mpi_started; }

void MpiSession::Abort(int status) {
  if (mpi_started) MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

}  // namespace wordshard
