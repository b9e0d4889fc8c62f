#include "device/runtime.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <shoal/io/cores.hpp>
#include <shoal/views.hpp>

#include "job/job.hpp"

#if defined(KOKKOS_ENABLE_OPENMP) && defined(__GLIBC__)
#include <sys/auxv.h>

namespace {

/// By default OpenMP's idle threads spin for milliseconds, on cores that the reader's threads or
/// other jobs need, and a run can take ten times as long. Only a variable that is set when the
/// program starts changes that, so it starts again. If it cannot, it carries on as it is.
void restart_without_spinning(int /*argc*/, char** argv, char** environment) {
  std::vector<const char*> variables = {"OMP_WAIT_POLICY=passive"};
  for (; *environment != nullptr; ++environment) {
    if (std::string_view(*environment).starts_with("OMP_WAIT_POLICY=")) return;
    variables.push_back(*environment);
  }
  // Some tens of microseconds bridge the gap between two kernels. A caller's own value comes first.
  variables.push_back("GOMP_SPINCOUNT=3000");
  variables.push_back(nullptr);
  ::execve(reinterpret_cast<const char*>(::getauxval(AT_EXECFN)), argv,
           const_cast<char* const*>(variables.data()));
}

// It must run before OpenMP's own start, which under OMP_PROC_BIND binds this thread to one core:
// the restarted program would have no other.
[[gnu::used, gnu::section(".preinit_array")]] const auto restart = restart_without_spinning;

}  // namespace
#endif

namespace shoal::cli {
namespace {

[[maybe_unused]] int useful_threads(const Step& step, int cores) {
  // Between a search that is pruned and one that is not, on one core.
  const double seconds = static_cast<double>(step.rows) * (8e-8 + 1e-11 * step.centres * step.dims);
  // Threads add little to a shorter kernel, and on a busy machine it waits long for them.
  constexpr double short_kernel = 1.5e-4;
  if (seconds < step.kernels * short_kernel) return 1;
  // Each further thread costs this much, so n of them take seconds / n + n * waking.
  const double waking = step.kernels * 5e-6;
  // A step of a few milliseconds loses more by waiting for a thread that shares its core with a
  // parser than that thread adds.
  constexpr double short_step = 3e-3;
  const int most = seconds < short_step ? (cores + 1) / 2 : cores;
  return static_cast<int>(std::clamp<double>(std::sqrt(seconds / waking), 1, most));
}

/// Nothing leaves the choice to Kokkos, which follows the environment.
std::optional<int> compute_threads(const CommonOptions& options,
                                   [[maybe_unused]] std::optional<Step> step) {
#ifdef KOKKOS_ENABLE_OPENMP
  const bool chosen = options.threads || std::getenv("OMP_NUM_THREADS") != nullptr ||
                      std::getenv("KOKKOS_NUM_THREADS") != nullptr;
  if (!chosen) {
    const int share = job_place().cores.value_or(omp_get_max_threads());
    const int cores = std::min(share, io::core_quota().value_or(share));
    return step ? useful_threads(*step, cores) : cores;
  }
#endif
  return options.threads;
}

}  // namespace

void quiet_kokkos() {
  // Kokkos advises binding unless this is set, which would put two jobs on the same cores.
  ::setenv("OMP_PROC_BIND", "false", 0);
}

Runtime::Runtime(const CommonOptions& options, std::optional<Step> step) {
  Arguments words = {"shoal"};
  if (const auto threads = compute_threads(options, step)) {
    words.push_back("--kokkos-num-threads=" + std::to_string(*threads));
  }
  words.insert(words.end(), options.kokkos_flags.begin(), options.kokkos_flags.end());
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  auto argc = static_cast<int>(words.size());

  // For a wrong flag or a missing GPU, Kokkos prints its reason and aborts.
  void (*const wrong_call)(int) = [](int /*signal*/) { std::_Exit(2); };
  void (*const failed_run)(int) = [](int /*signal*/) { std::_Exit(1); };
  const auto before = std::signal(SIGABRT, options.kokkos_flags.empty() ? failed_run : wrong_call);
  Kokkos::initialize(argc, argv.data());
  std::signal(SIGABRT, before);
}

Runtime::~Runtime() { Kokkos::finalize(); }

std::string Runtime::backend() const { return ExecutionSpace::name(); }

int Runtime::threads() const { return Kokkos::DefaultHostExecutionSpace().concurrency(); }

std::string Runtime::describe() const {
  return "Kokkos " + std::to_string(KOKKOS_VERSION_MAJOR) + '.' +
         std::to_string(KOKKOS_VERSION_MINOR) + '.' + std::to_string(KOKKOS_VERSION_PATCH) +
         (SHOAL_WITH_KOKKOS_KERNELS ? ", with" : ", without") + " Kokkos Kernels\n" +
         mpi_library().value_or("without MPI") + "\nbackend " + backend() + "\nthreads " +
         std::to_string(threads()) + '\n';
}

}  // namespace shoal::cli
