#include "console/console.hpp"
#include "process/job.hpp"

namespace shoal::cli {

void join_job() {}

const JobPlace& job_place() {
  static const JobPlace alone;
  return alone;
}

int leave_job(int status, const std::string& message) {
  if (status != 0) print_message(message);
  return status;
}

std::optional<std::string> mpi_library() { return {}; }

}  // namespace shoal::cli
