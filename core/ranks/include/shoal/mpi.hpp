#pragma once

// This header needs a Shoal that was built with SHOAL_ENABLE_MPI. No other header includes mpi.h.

#include <mpi.h>

#include <shoal/host_communicator.hpp>

namespace shoal {

/// Wraps `comm` for Shoal, as in `Communicator ranks(from_mpi(comm))`. All ranks of `comm` must
/// call it. Shoal communicates on a duplicate of `comm`, from the thread that calls Shoal.
[[nodiscard]] HostCommunicator from_mpi(MPI_Comm comm);

}  // namespace shoal
