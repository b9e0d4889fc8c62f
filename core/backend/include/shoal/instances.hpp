#pragma once

// Instances of the execution space, for a process that holds several of Shoal's objects or shares
// its GPU with other libraries.

#include <shoal/runtime.hpp>
#include <shoal/views.hpp>

namespace shoal {

/// With OpenMP, returns a new instance. It has as many threads as are asked for, or else as suit
/// the step and this thread's setting of OpenMP, but no more than Kokkos has started. On other back
/// ends it returns the default instance.
[[nodiscard]] ExecutionSpace instance_for(std::optional<int> threads,
                                          std::optional<StepSize> step = {});

struct GpuStream {
  int device = 0;
  std::uintptr_t handle = 0;
};

/// Returns the CUDA stream of an instance, or nothing on a CPU.
[[nodiscard]] std::optional<GpuStream> gpu_stream(const ExecutionSpace& exec);

}  // namespace shoal
