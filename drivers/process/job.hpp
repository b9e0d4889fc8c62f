#pragma once

// A job is the set of processes that a launcher such as mpirun has started together. Without a
// launcher, or in a build without MPI, it is this process alone.

#include <optional>
#include <shoal/host_communicator.hpp>
#include <string>

namespace shoal::cli {

struct JobPlace {
  HostCommunicator ranks;
  /// If other ranks may run on the same cores, this is how many of them this rank should use.
  std::optional<int> cores;
};

/// Joins the job, and starts MPI if it is needed. Call this before any thread starts.
void join_job();
[[nodiscard]] const JobPlace& job_place();

[[nodiscard]] inline const HostCommunicator& job_ranks() { return job_place().ranks; }
/// Tells whether this is the one rank that prints and writes.
[[nodiscard]] inline bool leads_job() { return job_ranks().rank() == 0; }

/// Ends this rank's part in the job, and returns the exit status. Unless `status` is 0, `message`
/// describes the failure, and the job prints one such message. Ranks that are still at work shortly
/// after a failure are aborted. So before all ranks throw an agreed error, they must wait for rank
/// 0 to finish writing.
[[nodiscard]] int leave_job(int status, const std::string& message);

/// Returns the name of this build's MPI library, if it has one.
[[nodiscard]] std::optional<std::string> mpi_library();

}  // namespace shoal::cli
