#include <algorithm>
#include <shoal/errors.hpp>
#include <shoal/instances.hpp>

namespace shoal {

ExecutionSpace instance_for(std::optional<int> threads,
                            [[maybe_unused]] std::optional<StepSize> step) {
  if (threads.value_or(1) < 1) throw InvalidArgument("--threads must be at least 1");
#if defined(KOKKOS_ENABLE_OPENMP) && !defined(KOKKOS_ENABLE_CUDA)
  const int cores = std::min(threads.value_or(omp_get_max_threads()), host_threads());
  return ExecutionSpace(step && !threads ? step->useful_threads(cores) : cores);
#else
  return {};
#endif
}

std::optional<GpuStream> gpu_stream([[maybe_unused]] const ExecutionSpace& exec) {
#ifdef KOKKOS_ENABLE_CUDA
  return GpuStream{exec.cuda_device(), reinterpret_cast<std::uintptr_t>(exec.cuda_stream())};
#else
  return {};
#endif
}

}  // namespace shoal
