#pragma once

#include <shoal/detail/memory.hpp>
#include <shoal/detail/scheduler.hpp>
#include <shoal/detail/solo_team.hpp>

namespace shoal::detail {

/// The few numbers that the kernels of density peaks leave for each other, and for the host.
struct Counters {
  double rows;
  double cutoff;
  double dispersion;
  std::int64_t pair_limit;  ///< the greatest key of a pair that is kept in the search for d_c
  std::int64_t farthest;    ///< the key of the greatest distance from the densest point
  int bad_weights;
  int bad_radii;
  int zero_pairs;
  int listed;  ///< the length of the list that is being made
  int densest;

  /// Copies the counters from the device, and waits for the copy.
  static Counters read(const ExecutionSpace& exec, const Counters* counters) {
    Counters copy{};
    copy_n<Kokkos::HostSpace, MemorySpace>(exec, &copy, counters, 1);
    exec.fence("shoal::peaks::counters");
    return copy;
  }

  /// Reserves the next place in the list that `listed` counts, and returns it.
  KOKKOS_FUNCTION int append() { return Kokkos::atomic_fetch_inc(&listed); }
};

}  // namespace shoal::detail
