#pragma once

#include <shoal/detail/rows.hpp>
#include <shoal/limits.hpp>

#include "rank_share.hpp"

namespace shoal::detail {

/// Gives the weights of a step's rows as fractions of a unit, so that they can be summed in fixed
/// point. By default every row weighs 1, and none fades.
struct RowWeights {
  const double* weights = nullptr;  ///< on the device; null if all are 1
  bool are_given = false;           ///< on any rank
  double unit = 1;                  ///< a power of two that no weight exceeds
  double mean = 1;                  ///< over the usable rows of all ranks
  double fade_rate = 0;             ///< one over the half-life
  double now = 0;  ///< the time at the end of the step, as an offset from its earliest

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool are_plain() const {
    return !are_given && fade_rate == 0;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double operator[](int row) const {
    return weights == nullptr ? 1 : weights[row];
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_usable(int row) const {
    return weights == nullptr || (weights[row] >= least_weight && weights[row] <= max_weight);
  }
  /// Returns the share of its weight that a row with this offset of time has left.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double fading(double offset) const {
    return fade_rate == 0 ? 1 : Kokkos::exp2((offset - now) * fade_rate);
  }
};

/// Finds the unit and the mean of the weights of a step, of which this rank has `count`. A null
/// pointer gives them all a weight of 1. Waits for `exec`.
[[nodiscard]] RowWeights measure_weights(const ExecutionSpace& exec, const double* weights,
                                         int count, const RankShare& rank_share);

}  // namespace shoal::detail
