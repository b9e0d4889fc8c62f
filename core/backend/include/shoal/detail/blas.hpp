#pragma once

// This header is the link to an external BLAS. Include it only in a build with Kokkos Kernels.

#include <KokkosBlas3_gemm.hpp>
#include <shoal/detail/traits.hpp>
#include <shoal/views.hpp>

namespace shoal::detail::inline SHOAL_ABI {

/// Tells whether KokkosBlas::gemm is faster than Shoal's own tiles on long rows. Without a BLAS
/// behind it, it is far slower. A CPU's BLAS has threads of its own, which would compete with those
/// of Kokkos for the cores.
inline bool has_fast_gemm([[maybe_unused]] const ExecutionSpace& exec) {
#if SHOAL_PACK_BYTES == 0 ? defined(KOKKOSKERNELS_ENABLE_TPL_CUBLAS) \
                          : defined(KOKKOSKERNELS_ENABLE_TPL_BLAS)
  return Traits::gpu || exec.concurrency() == 1;
#else
  return false;
#endif
}

}  // namespace shoal::detail::inline SHOAL_ABI
