#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace shoal {

/// The work that a run does on one block of rows, which decides how many threads can help.
struct StepSize {
  std::int64_t rows = 0;
  int centres = 0;
  int dims = 0;
  int kernels = 1;  ///< about how many it launches

  /// An online step searches the centres, and then runs many short kernels.
  static StepSize of_stream(std::int64_t rows, int centres, int dims) {
    return {rows, centres, dims, 20};
  }

  /// Returns about how long it takes on one core: between a pruned search and a full one.
  [[nodiscard]] double seconds() const;
  /// Returns how many of these cores it can use.
  [[nodiscard]] int useful_threads(int cores) const;
};

struct RuntimeOptions {
  /// The number of host threads. Without it, and without a number in the environment, there are as
  /// many as the cores and the step can use.
  std::optional<int> threads;
  /// This process's share of the cores, where others use them too.
  std::optional<int> cores;
  /// A limit on CPU time, in cores, such as io::core_quota() finds in a container.
  std::optional<int> core_quota;
  std::optional<StepSize> step;
  /// Flags such as "--kokkos-device-id=1".
  std::vector<std::string> kokkos_flags;
  /// Set this within another program, such as Python. Kokkos then prints no advice, OpenMP keeps
  /// its settings, and a forked process can go on using the CPU.
  bool is_guest = false;
};

/// Runs Kokkos for as long as it lives, as Kokkos::ScopeGuard does, but fits the number of threads
/// to the work. A program that starts Kokkos by itself does not need it.
class Runtime {
 public:
  /// Throws an Error if the threads that were asked for are over 512 or cannot be started, or if a
  /// build for a GPU finds none.
  explicit Runtime(const RuntimeOptions& options = {});
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();
};

/// Returns the name of the back end that Shoal was built for, such as "OpenMP" or "Cuda".
[[nodiscard]] std::string backend_name();

/// Returns the number of host threads of the running Kokkos.
[[nodiscard]] int host_threads();

/// Returns a text such as "Kokkos 5.0.1, with Kokkos Kernels".
[[nodiscard]] std::string kokkos_description();

}  // namespace shoal
