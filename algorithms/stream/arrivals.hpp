#pragma once

// Shared by kernels and by the pyramid on the host.

#include <Kokkos_Macros.hpp>
#include <cstdint>

namespace shoal::detail {

/// Chan's formulas for the mean and the squared deviations of two sets of rows together.
struct JoinWeights {
  double share;
  double cross;

  /// `other` must be above zero.
  KOKKOS_FORCEINLINE_FUNCTION JoinWeights(double own, double other)
      : share(other / (own + other)), cross(own * share) {}

  template <class P>
  KOKKOS_FORCEINLINE_FUNCTION void join(P& mean, P& m2, P other_mean, P other_m2) const {
    const P step = other_mean - mean;
    m2 += other_m2 + step * step * cross;
    mean += step * share;
  }
};

/// Count, mean and sum of squared deviations of the times at which a cluster's rows arrived.
struct Arrivals {
  std::int64_t count = 0;
  double mean = 0;
  double m2 = 0;
  double last = 0;

  /// `other` must not be empty.
  KOKKOS_FORCEINLINE_FUNCTION void join(const Arrivals& other) {
    JoinWeights(static_cast<double>(count), static_cast<double>(other.count))
        .join(mean, m2, other.mean, other.m2);
    last = count == 0 || other.last > last ? other.last : last;
    count += other.count;
  }
};

}  // namespace shoal::detail
