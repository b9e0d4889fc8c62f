#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <shoal/runtime.hpp>
#include <shoal/views.hpp>

namespace shoal {
namespace {

[[maybe_unused]] int useful_threads(const StepSize& step, int cores) {
  // On one core, a step takes between what a pruned search and a full one would.
  constexpr double seconds_per_row = 8e-8;
  constexpr double seconds_per_term = 1e-11;
  const double seconds = static_cast<double>(step.rows) *
                         (seconds_per_row + seconds_per_term * step.centres * step.dims);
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

/// Returns nothing to leave the choice to Kokkos, which follows the environment.
std::optional<int> thread_count(const RuntimeOptions& options) {
#ifdef KOKKOS_ENABLE_OPENMP
  const bool chosen = options.threads || std::getenv("OMP_NUM_THREADS") != nullptr ||
                      std::getenv("KOKKOS_NUM_THREADS") != nullptr;
  if (!chosen) {
    const int share = options.cores.value_or(omp_get_max_threads());
    const int cores = std::min(share, options.core_quota.value_or(share));
    return options.step ? useful_threads(*options.step, cores) : cores;
  }
#endif
  return options.threads;
}

}  // namespace

Runtime::Runtime(const RuntimeOptions& options) {
  std::vector<std::string> words = {"shoal"};
  if (const auto threads = thread_count(options)) {
    words.push_back("--kokkos-num-threads=" + std::to_string(*threads));
  }
  words.insert(words.end(), options.kokkos_flags.begin(), options.kokkos_flags.end());
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  auto argc = static_cast<int>(words.size());
  Kokkos::initialize(argc, argv.data());
}

Runtime::~Runtime() { Kokkos::finalize(); }

std::string backend_name() { return ExecutionSpace::name(); }

int host_threads() { return Kokkos::DefaultHostExecutionSpace().concurrency(); }

std::string kokkos_description() {
#ifdef SHOAL_ENABLE_KOKKOS_KERNELS
  constexpr const char* kernels = ", with Kokkos Kernels";
#else
  constexpr const char* kernels = ", without Kokkos Kernels";
#endif
  return "Kokkos " + std::to_string(KOKKOS_VERSION_MAJOR) + '.' +
         std::to_string(KOKKOS_VERSION_MINOR) + '.' + std::to_string(KOKKOS_VERSION_PATCH) +
         kernels;
}

}  // namespace shoal
