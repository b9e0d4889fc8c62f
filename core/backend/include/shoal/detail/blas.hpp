#pragma once

// This header is the link to an external BLAS. Include it only in a build with Kokkos Kernels.

#include <KokkosBlas3_gemm.hpp>
#include <cstdlib>
#include <mutex>
#include <shoal/detail/threads.hpp>
#include <shoal/detail/traits.hpp>
#include <string_view>

namespace shoal::detail::inline SHOAL_ABI {

/// Tells whether the environment lets cuBLAS multiply floats in another format than IEEE's, for
/// which the screen's error bound does not hold.
inline bool gemm_may_be_coarse() {
  const auto is_on = [](const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr && std::string_view(value) != "0";
  };
  static const bool coarse =
      Traits::gpu && (is_on("NVIDIA_TF32_OVERRIDE") || is_on("CUBLAS_EMULATE_SINGLE_PRECISION"));
  return coarse;
}

/// Tells whether KokkosBlas::gemm is as precise as Shoal's own tiles, and faster on long rows.
/// Without a BLAS behind it, it is far slower. A CPU's BLAS has threads of its own, which would
/// compete with those of Kokkos for the cores.
inline bool has_fast_gemm([[maybe_unused]] const ExecutionSpace& exec) {
#if SHOAL_PACK_BYTES == 0 ? defined(KOKKOSKERNELS_ENABLE_TPL_CUBLAS) \
                          : defined(KOKKOSKERNELS_ENABLE_TPL_BLAS)
  return (Traits::gpu || exec.concurrency() == 1) && !gemm_may_be_coarse();
#else
  return false;
#endif
}

/// BLAS is column-major, so each point is a column of such a matrix.
using BlasMatrix = Kokkos::View<float**, Kokkos::LayoutLeft, MemorySpace, Kokkos::MemoryUnmanaged>;

/// Sets products(i, j) to the dot product of column i of `a` and column j of `b`.
inline void multiply_columns(const ExecutionSpace& exec, const BlasMatrix& a, const BlasMatrix& b,
                             const BlasMatrix& products) {
  // Kokkos Kernels has one cuBLAS handle, and points it to the stream of each call. The lock is
  // held only while the work is queued.
  static std::mutex handle;
  std::unique_lock lock(handle, std::defer_lock);
  if (Traits::gpu) lock.lock();
  KokkosBlas::gemm(ThreadGrant(exec).space(), "T", "N", 1.0F, a, b, 0.0F, products);
}

}  // namespace shoal::detail::inline SHOAL_ABI
