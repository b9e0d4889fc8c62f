#pragma once

#include <shoal/detail/memory.hpp>
#include <shoal/detail/solo_team.hpp>

namespace shoal::detail {

/// Calls step(i) for each point: O(q) bookkeeping, in which points add to their cluster's totals
/// with SoloTeam::add and raise. Where a solo team is one thread, those are not atomic, and the
/// caller does it all in less time than waking other threads takes.
template <class Step>
void sweep(const char* label, const ExecutionSpace& exec, int count, const Step& step) {
  if constexpr (Traits::solo_team == 1) {
    for (int i = 0; i < count; ++i) step(i);
  } else {
    Kokkos::parallel_for(label, range(exec, count), step);
  }
}

/// The few numbers that kernels leave for each other, and for the host.
struct Tally {
  double rows;
  double cutoff;
  double dispersion;
  std::int64_t pair_limit;
  std::int64_t farthest;  ///< the key of the greatest distance from the densest point
  int bad_weights;
  int bad_radii;
  int zero_pairs;
  int listed;  ///< the length of the list that is being made
  int densest;

  /// Copies it from the device, and waits.
  static Tally read(const ExecutionSpace& exec, const Tally* tally) {
    Tally copy{};
    copy_n<Kokkos::HostSpace, MemorySpace>(exec, &copy, tally, 1);
    exec.fence("shoal::peaks::tally");
    return copy;
  }

  /// The next place in that list.
  KOKKOS_FUNCTION int append() { return Kokkos::atomic_fetch_inc(&listed); }
};

}  // namespace shoal::detail
