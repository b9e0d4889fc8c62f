#pragma once

// SHOAL_HOST_DEVICE marks a small function that both kernels and plain host code call. It does what
// KOKKOS_FORCEINLINE_FUNCTION does, for headers that must compile without Kokkos.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define SHOAL_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define SHOAL_HOST_DEVICE [[gnu::always_inline]] inline
#endif
