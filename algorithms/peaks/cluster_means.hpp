#pragma once

#include <shoal/detail/fixed_point.hpp>
#include <shoal/detail/solo_team.hpp>

namespace shoal::detail {

/// Computes a weighted mean for each tree of a Forest. The sums are in fixed point, so their order
/// does not matter. One kernel clears them, and the next adds to them. It does not own its arrays,
/// which have an entry for each point.
struct ClusterMeans {
  /// Values are clamped to within this of zero.
  static constexpr double bound = 64;

  double all_rows;
  std::int64_t* rows;
  std::int64_t* sums;
  /// Each term is scaled by its share of all rows, so the sum needs no more range than a few terms.
  FixedPoint fixed{4};

  KOKKOS_FUNCTION void clear(int root) const { rows[root] = sums[root] = 0; }

  KOKKOS_FUNCTION void add(int root, double weight, double value) const {
    const double fraction = Kokkos::clamp(value / bound, -1.0, 1.0);
    SoloTeam::add(rows[root], static_cast<std::int64_t>(Kokkos::round(weight)));
    SoloTeam::add(sums[root], fixed.encode_one(fraction * weight / all_rows));
  }

  /// Returns zero if no point was added.
  [[nodiscard]] KOKKOS_FUNCTION double mean_of(int root) const {
    return fixed.decode_one(sums[root]) * bound * all_rows / Kokkos::max(double(rows[root]), 1.0);
  }
};

}  // namespace shoal::detail
