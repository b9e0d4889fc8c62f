#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <shoal/errors.hpp>
#include <shoal/mpi.hpp>
#include <thread>

#include <shoal/text.hpp>
#include "console/console.hpp"
#include "process/job.hpp"

namespace shoal::cli {
namespace {

JobPlace place;
bool joined = false;

/// Returns how many processes the launcher says it has started, or nothing if a PMI or PMIx
/// launcher does not say. Starting MPI takes a moment and needs daemons, so a process that is alone
/// does without it.
std::optional<std::int64_t> launched_processes() {
  if (std::getenv("SHOAL_NO_MPI") != nullptr) return 1;
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* count = std::getenv(name)) return parse_count(count);
  }
  for (const char* name : {"PMIX_RANK", "PMI_RANK"}) {
    if (std::getenv(name) != nullptr) return {};
  }
  return 1;
}

/// Returns this rank's share of its cores, or nothing if it has them to itself. Each core is
/// divided equally among the ranks of this node that may run on it.
std::optional<int> share_of_cores() {
  cpu_set_t own{};
  sched_getaffinity(0, sizeof own, &own);
  std::vector<std::int64_t> users(CPU_SETSIZE);
  for (int core = 0; core < CPU_SETSIZE; ++core) users[core] = CPU_ISSET(core, &own) ? 1 : 0;
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  from_mpi(node).sum(users);
  MPI_Comm_free(&node);

  double share = 1e-6;  // keeps rounding errors from costing a whole core
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &own)) share += 1 / static_cast<double>(users[core]);
  }
  if (share >= CPU_COUNT(&own)) return {};
  return std::max(static_cast<int>(share), 1);
}

// The functions below end a job through MPI_COMM_WORLD. Shoal's work has a communicator of its own,
// so they cannot collide with whatever call the other ranks are waiting in.

bool all_leave_within(double seconds) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (const Stopwatch watch; watch.seconds() < seconds;) {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done != 0) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return false;
}

/// Tells whether a rank below `end` claims, within that time, the right to report a failure.
bool hears_claim(int end, double seconds) {
  for (const Stopwatch watch; watch.seconds() < seconds;) {
    for (int rank = 0; rank < end; ++rank) {
      int claimed = 0;
      MPI_Iprobe(rank, 0, MPI_COMM_WORLD, &claimed, MPI_STATUS_IGNORE);
      if (claimed != 0) return true;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return false;
}

/// Tells whether this rank should report the failure. The first rank to claim that right wins, or
/// the lowest of those that claim it at once.
bool wins_claim() {
  if (hears_claim(place.ranks.size(), 0.01)) return false;
  std::vector<MPI_Request> requests(place.ranks.size());
  for (int rank = 0; rank < place.ranks.size(); ++rank) {
    MPI_Isend(nullptr, 0, MPI_BYTE, rank, 0, MPI_COMM_WORLD, &requests[rank]);
  }
  return !hears_claim(place.ranks.rank(), 0.5);
}

void abort_job(int status, const std::string& message) {
  // A rank that loses the claim waits for the winner to abort the job.
  if (!wins_claim()) std::this_thread::sleep_for(std::chrono::seconds(20));
  print_message("rank " + std::to_string(place.ranks.rank()) + ": " + message);
  MPI_Abort(MPI_COMM_WORLD, status);
}

}  // namespace

void join_job() {
  const std::optional<std::int64_t> launched = launched_processes();
  if (launched == 1) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  joined = true;
  place = {from_mpi(MPI_COMM_WORLD), share_of_cores()};
  if (launched > 1 && place.ranks.alone()) {
    throw Error("the launcher has started " + std::to_string(*launched) +
                " processes, which MPI does not see as one job; use the launcher of " +
                *mpi_library() + ", or set SHOAL_NO_MPI=1 for separate runs");
  }
}

const JobPlace& job_place() { return place; }

int leave_job(int status, const std::string& message) {
  const double patience = status == 0 ? std::numeric_limits<double>::infinity() : 2;
  if (joined && !all_leave_within(patience)) abort_job(status, message);
  const std::vector<int> statuses = place.ranks.each(status);
  const auto failed = std::ranges::find_if(statuses, [](int other) { return other != 0; });
  if (failed - statuses.begin() == place.ranks.rank()) {
    print_message((leads_job() ? "" : "rank " + std::to_string(place.ranks.rank()) + ": ") +
                  message);
  }
  place = {};
  if (joined) MPI_Finalize();
  return failed == statuses.end() ? 0 : *failed;
}

std::optional<std::string> mpi_library() {
  std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return text.substr(0, text.find_first_of(std::string_view(",\n\0", 3)));
}

}  // namespace shoal::cli
