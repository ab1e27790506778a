// The MPI library of this build, and how its ranks are started.
#pragma once

#include <mpi.h>

#include <string_view>

namespace wordshard {

#ifdef OPEN_MPI
inline constexpr bool kOpenMpi = true;
inline constexpr std::string_view kLaunchers = "'srun --mpi=pmix' or with Open MPI's 'mpirun'";
#else
inline constexpr bool kOpenMpi = false;
inline constexpr std::string_view kLaunchers = "'srun --mpi=pmi2' or with MPICH's 'mpiexec'";
#endif

}  // namespace wordshard
