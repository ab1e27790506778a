#include "wordshard/comm/session.h"

#include <mpi.h>

#include <cstdlib>
#include <string_view>

#include "wordshard/base/error.h"

namespace wordshard {
namespace {

std::string_view Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool MpirunUsesOneNode() {
  const std::string_view ranks = Variable("OMPI_COMM_WORLD_SIZE");
  return !ranks.empty() && ranks == Variable("OMPI_COMM_WORLD_LOCAL_SIZE");
}

void RefuseWrongLaunch() {
  if (StartedByLauncher()) return;
  // PMI_SIZE comes from the launcher of another MPI library, such as MPICH.
  const std::string_view tasks =
      Variable(Variable("PMI_SIZE").empty() ? "SLURM_STEP_NUM_TASKS" : "PMI_SIZE");
  constexpr std::string_view kRemedy = "Launch with 'srun --mpi=pmix' or with Open MPI's 'mpirun'.";
  if (!tasks.empty() && tasks != "1") {
    throw Error(
        "the launcher started {} separate copies that cannot see each other, and each would write "
        "the same files. {}",
        tasks, kRemedy);
  }
  // Open MPI aborts inside MPI_Init in any slurm step that has no PMIx.
  if (!Variable("SLURM_STEP_ID").empty()) {
    throw Error("this srun gives MPI no way to start. {}", kRemedy);
  }
}

}  // namespace

bool StartedByLauncher() {
  return !Variable("PMIX_RANK").empty() || !Variable("OMPI_COMM_WORLD_SIZE").empty();
}

MpiSession::MpiSession() {
  RefuseWrongLaunch();
  if (!StartedByLauncher()) {
    // A world of one needs no daemon, which would need ssh.
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    setenv("OMPI_MCA_btl", "self", 0);
  }
  if (!StartedByLauncher() || MpirunUsesOneNode()) {
    setenv("OMPI_MCA_pml", "ob1", 0);  // Saves a search for network hardware.
  }
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
}

MpiSession::~MpiSession() { MPI_Finalize(); }

void MpiSession::Abort(int status) {
  MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

}  // namespace wordshard
