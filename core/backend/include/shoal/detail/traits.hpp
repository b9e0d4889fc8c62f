#pragma once

// This header describes the shape of each back end. Kernels are written for a *worker*, which is
// made of *lanes*. A CPU's worker is a thread: one lane that computes on SIMD registers. A GPU's
// worker is a warp, whose 32 lanes each hold one number. Only the files of core/backend may ask
// which of the two it is.

#include <Kokkos_Macros.hpp>

#if defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL) || defined(KOKKOS_ENABLE_OPENACC) || \
    defined(KOKKOS_ENABLE_OPENMPTARGET) || defined(KOKKOS_ENABLE_HPX) ||                           \
    (defined(KOKKOS_ENABLE_THREADS) && !defined(KOKKOS_ENABLE_CUDA))
#error "Shoal has been run only on the Serial, OpenMP and CUDA back ends of Kokkos"
#endif

// SHOAL_ABI names an inline namespace, so that code compiled for other vector widths can share a
// program with the library.
#if defined(KOKKOS_ENABLE_CUDA)
#define SHOAL_ABI gpu
#define SHOAL_PACK_BYTES 0
#elif defined(__AVX512VL__)
#define SHOAL_ABI simd64
#define SHOAL_PACK_BYTES 64
#elif defined(__AVX__)
#define SHOAL_ABI simd32
#define SHOAL_PACK_BYTES 32
#else
#define SHOAL_ABI simd16
#define SHOAL_PACK_BYTES 16
#endif

// SHOAL_UNROLL unrolls a loop, so that a small array stays in registers. SHOAL_PIPELINE lets a GPU
// have several loads in flight, which a CPU does by itself. SHOAL_KEEP_LOOP keeps a short or bulky
// loop from being unrolled on a GPU.
#ifdef __CUDA_ARCH__
#define SHOAL_UNROLL _Pragma("unroll")
#define SHOAL_PRAGMA(text) _Pragma(#text)
#define SHOAL_PIPELINE_BY(depth) SHOAL_PRAGMA(unroll depth)
#define SHOAL_KEEP_LOOP _Pragma("unroll 1")
#elif SHOAL_PACK_BYTES == 0
#define SHOAL_UNROLL
#define SHOAL_PIPELINE_BY(depth)
#define SHOAL_KEEP_LOOP
#else
#define SHOAL_UNROLL _Pragma("GCC unroll 16")
#define SHOAL_PIPELINE_BY(depth)
#define SHOAL_KEEP_LOOP
#endif
#define SHOAL_PIPELINE SHOAL_PIPELINE_BY(4)

// SHOAL_ACROSS_ROWS marks a loop over the rows of a register tile. GCC vectorises such a loop only
// if it has not unrolled it first.
#if SHOAL_PACK_BYTES == 0
#define SHOAL_ACROSS_ROWS SHOAL_UNROLL
#else
#define SHOAL_ACROSS_ROWS _Pragma("GCC unroll 1")
#endif

// Kokkos's warp collectives take their width from the launch. If nvcc is told that width, it
// unrolls them.
#ifdef __CUDA_ARCH__
#define SHOAL_ASSUME_TEAM_SHAPE(lanes, threads) \
  __builtin_assume(blockDim.x == (lanes) && blockDim.y == (threads) && blockDim.z == 1)
#else
#define SHOAL_ASSUME_TEAM_SHAPE(lanes, threads)
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define SHOAL_WARP_REDUCTIONS 1
#else
#define SHOAL_WARP_REDUCTIONS 0
#endif

#if SHOAL_PACK_BYTES == 0
#define SHOAL_PREFETCH(address) static_cast<void>(address)
#else
#define SHOAL_PREFETCH(address) __builtin_prefetch(address)
#endif

namespace shoal::detail::inline SHOAL_ABI {

struct Traits {
  static constexpr int pack_bytes = SHOAL_PACK_BYTES;
  static constexpr bool gpu = pack_bytes == 0;

  /// A worker has this many lanes, and a team has this many workers.
  static constexpr int lanes = gpu ? 32 : 1;
  static constexpr int workers = gpu ? 4 : 1;
  /// A multiprocessor must be able to hold this many teams at once, which limits a kernel's
  /// registers.
  static constexpr int resident_teams = gpu ? 4 : 1;
  /// A large GPU holds about this many workers at once, if the kernel uses few registers.
  static constexpr int resident_workers = 4096;
  /// A kernel that runs as one team has this many threads. The number is fixed, so that the team's
  /// sums are reproducible.
  static constexpr int solo_team = gpu ? 512 : 1;

  /// A lane loads this many bytes at once.
  static constexpr int load_bytes = gpu ? 16 : pack_bytes;
  /// A register tile is tile_rows rows by tile_loads loads of columns.
  static constexpr int tile_rows = gpu || pack_bytes == 64 ? 8 : 4;
  static constexpr int tile_loads = gpu ? 2 : 3;
  /// With fewer than few_rows rows, register tiles have short_tile_rows rows, which gives the
  /// device more workers.
  static constexpr int few_rows = gpu ? 8192 : 0;
  static constexpr int short_tile_rows = gpu ? 2 : tile_rows;
  /// Scratch memory holds this many bytes of each row at once. Kokkos gives a CPU team 32 KiB in
  /// all.
  static constexpr int staged_bytes = gpu ? 1024 : 4032;
};

}  // namespace shoal::detail::inline SHOAL_ABI
