#include "device/runtime.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <shoal/views.hpp>

#ifdef __linux__
#include <sys/auxv.h>
#endif

namespace shoal::cli {

void set_thread_defaults([[maybe_unused]] char** argv) {
#if defined(KOKKOS_ENABLE_OPENMP) && defined(__linux__)
  // By default OpenMP's idle threads spin for milliseconds, on cores that the reader's threads or
  // other jobs need. The runtime has read its variables before main(), hence the new start.
  if (std::getenv("OMP_WAIT_POLICY") == nullptr && ::setenv("OMP_WAIT_POLICY", "passive", 0) == 0) {
    ::execv(reinterpret_cast<const char*>(::getauxval(AT_EXECFN)), argv);
  }
#endif
  // Kokkos advises binding unless this is set, which would put two jobs on the same cores.
  ::setenv("OMP_PROC_BIND", "false", 0);
}

Runtime::Runtime(const CommonOptions& options) {
  Arguments words = {"shoal"};
  if (options.threads) words.push_back("--kokkos-num-threads=" + std::to_string(*options.threads));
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
         (SHOAL_WITH_KOKKOS_KERNELS ? ", with" : ", without") + " Kokkos Kernels\nbackend " +
         backend() + "\nthreads " + std::to_string(threads()) + '\n';
}

}  // namespace shoal::cli
