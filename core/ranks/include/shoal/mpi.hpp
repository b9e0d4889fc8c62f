#pragma once

// Only for a Shoal that was built with SHOAL_ENABLE_MPI. No other header includes mpi.h.

#include <mpi.h>

#include <shoal/host_communicator.hpp>

namespace shoal {

/// The ranks of `comm`, all of which call this, as in `Communicator ranks(from_mpi(comm))`. Shoal
/// talks on a duplicate of `comm`, from the thread that calls Shoal.
[[nodiscard]] HostCommunicator from_mpi(MPI_Comm comm);

}  // namespace shoal
