#pragma once

// The processes that a launcher such as mpirun has started together. Without one, or in a build
// without MPI, that is this process alone.

#include <optional>
#include <shoal/host_communicator.hpp>
#include <string>

namespace shoal::cli {

struct JobPlace {
  HostCommunicator ranks;
  /// This rank's share of the cores that it may use, if other ranks may use them too.
  std::optional<int> cores;
};

/// Before any thread starts.
void join_job();
[[nodiscard]] const JobPlace& job_place();

[[nodiscard]] inline const HostCommunicator& job_ranks() { return job_place().ranks; }
/// Whether this is the one rank that prints and writes.
[[nodiscard]] inline bool leads_job() { return job_ranks().rank() == 0; }

/// Ends this rank's part, with the message of a failure unless `status` is 0, and returns the exit
/// status. The job prints one such message. If other ranks are still at work a moment after a
/// failure, they are ended: so wait for rank 0 to finish writing before all throw an agreed error.
[[nodiscard]] int leave_job(int status, const std::string& message);

/// The MPI library of this build, if it has one.
[[nodiscard]] std::optional<std::string> mpi_library();

}  // namespace shoal::cli
