#include "wordshard/comm/launch.h"

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "comm/mpi_library.h"
#include "wordshard/base/strings.h"

namespace wordshard {
namespace {

bool IsSet(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0';
}

template <class Number>
Number NumberIn(const char* name, Number otherwise) {
  return IsSet(name) ? ParseNumber<Number>(std::getenv(name)).value_or(otherwise) : otherwise;
}

// The shell of salloc or 'srun --pty' is a slurm step, but what is typed there starts only once.
bool TypedAtSlurmShell(bool step_offers_mpi) {
  constexpr std::uint64_t kInteractiveStep = 0xfffffffa;
  if (NumberIn<std::uint64_t>("SLURM_STEP_ID", 0) == kInteractiveStep) return true;
  const bool below_first_task =
      NumberIn("SLURM_PROCID", 0) == 0 && NumberIn("SLURM_TASK_PID", 0) != getpid();
  // An srun typed at that shell passes the variable on to its tasks, but not the terminal.
  return IsSet("SLURM_PTY_PORT") && below_first_task &&
         (!step_offers_mpi || std::ifstream("/dev/tty").is_open());
}

}  // namespace

Launch CurrentLaunch() {
  // An mpirun comes first: under it, slurm's variables count its daemons.
  if (IsSet("OMPI_COMM_WORLD_SIZE")) {
    return {NumberIn("OMPI_COMM_WORLD_RANK", 0), NumberIn("OMPI_COMM_WORLD_SIZE", 0), true};
  }
  const bool pmix = IsSet("PMIX_RANK");
  const bool pmi = IsSet("PMI_SIZE");  // From MPICH's mpiexec, or 'srun --mpi=pmi2'.
  const bool mpich_launcher = IsSet("MPI_LOCALNRANKS");
  if (!mpich_launcher && TypedAtSlurmShell(pmix || pmi)) return {};
  return {.rank = NumberIn("PMI_RANK", NumberIn("PMIX_RANK", NumberIn("SLURM_PROCID", 0))),
          .copies = NumberIn("PMI_SIZE", NumberIn("SLURM_STEP_NUM_TASKS", pmix ? 0 : 1)),
          .joinable = pmix || (pmi && !kOpenMpi)};
}

bool SurelyOnOneNode() {
  if (!IsSet("OMPI_COMM_WORLD_SIZE")) return !IsSet("PMIX_RANK") && !IsSet("PMI_SIZE");
  return NumberIn("OMPI_COMM_WORLD_SIZE", 0) == NumberIn("OMPI_COMM_WORLD_LOCAL_SIZE", -1);
}

bool IsFirstRank() {
  const Launch launch = CurrentLaunch();
  return !launch.joinable || launch.rank == 0;
}

}  // namespace wordshard
