#include "process/start_runtime.hpp"

#include <csignal>
#include <cstdlib>
#include <shoal/io/cores.hpp>

#include "process/job.hpp"

namespace shoal::cli {

void quiet_kokkos() {
  // Kokkos advises binding unless this is set, and binding would put two jobs on the same cores.
  ::setenv("OMP_PROC_BIND", "false", 0);
}

std::unique_ptr<Runtime> start_runtime(const CommonOptions& options, std::optional<StepSize> step) {
  // For a wrong flag or a missing GPU, Kokkos prints its reason and aborts.
  void (*const wrong_call)(int) = [](int /*signal*/) { std::_Exit(2); };
  void (*const failed_run)(int) = [](int /*signal*/) { std::_Exit(1); };
  const auto before = std::signal(SIGABRT, options.kokkos_flags.empty() ? failed_run : wrong_call);
  auto runtime = std::make_unique<Runtime>(RuntimeOptions{
      options.threads, job_place().cores, io::core_quota(), step, options.kokkos_flags});
  std::signal(SIGABRT, before);
  return runtime;
}

}  // namespace shoal::cli
