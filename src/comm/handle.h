// The MPI object behind a Communicator.
#pragma once

#include <mpi.h>

#include <exception>

#include "wordshard/comm/communicator.h"

namespace wordshard {

// Freeing is collective. A rank that is failing alone would wait for the others for ever.
inline bool MayFreeCollectively() { return std::uncaught_exceptions() == 0; }

struct Communicator::Handle {
  explicit Handle(MPI_Comm owned) : comm(owned) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    if (comm != MPI_COMM_WORLD && MayFreeCollectively()) MPI_Comm_free(&comm);
  }

  MPI_Comm comm;
};

}  // namespace wordshard
