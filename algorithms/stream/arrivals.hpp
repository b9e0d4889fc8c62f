#pragma once

// The time statistics of a micro-cluster. Both the kernels and the snapshot code on the host use
// them.

#include <Kokkos_Macros.hpp>
#include <cstdint>
#include <shoal/moments.hpp>

namespace shoal::detail {

/// Count, mean and sum of squared deviations of the times at which a cluster's rows arrived.
struct Arrivals {
  std::int64_t count = 0;
  double mean = 0;
  double m2 = 0;
  double last = 0;
  /// The weight of those rows. The moments of the times do not heed it.
  double weight = 0;

  /// Adds the rows of `other`, which must not be empty.
  KOKKOS_FORCEINLINE_FUNCTION void join(const Arrivals& other) {
    MomentUpdate(static_cast<double>(count), static_cast<double>(other.count))
        .join(mean, m2, other.mean, other.m2);
    last = count == 0 || other.last > last ? other.last : last;
    count += other.count;
    weight += other.weight;
  }
};

}  // namespace shoal::detail
