#pragma once

#include <shoal/detail/fixed_point.hpp>

#include "forest.hpp"

namespace shoal::detail {

/// For each tree of a flat forest, a mean over its rows, from order-free sums. It does not own
/// its arrays, which have an entry for each point.
struct ClusterMeans {
  /// Values are clamped to within this of zero.
  static constexpr double bound = 64;

  const double* weight;
  double all_rows;
  int* points;
  std::int64_t* rows;
  std::int64_t* sums;
  /// The terms are shares of all rows, so their sum is bounded like that of a few.
  FixedPoint fixed{4};

  /// Takes value(i) over the points for which counts(i) holds.
  template <class Counts, class Value>
  KOKKOS_FUNCTION void take(const SoloTeam& team, const Forest& forest, const Counts& counts,
                            const Value& value) const {
    team.each(forest.count, [&](int i) { rows[i] = sums[i] = points[i] = 0; });
    team.each(forest.count, [&](int i) {
      if (!counts(i)) return;
      const double fraction = Kokkos::clamp(value(i) / bound, -1.0, 1.0);
      SoloTeam::add(points[forest.parent[i]], 1);
      SoloTeam::add(rows[forest.parent[i]], static_cast<std::int64_t>(Kokkos::round(weight[i])));
      SoloTeam::add(sums[forest.parent[i]], fixed.encode_one(fraction * weight[i] / all_rows));
    });
  }

  [[nodiscard]] KOKKOS_FUNCTION double rows_of(int root) const {
    return static_cast<double>(rows[root]);
  }
  /// Zero where no point counted.
  [[nodiscard]] KOKKOS_FUNCTION double mean_of(int root) const {
    return fixed.decode_one(sums[root]) * bound * all_rows / Kokkos::max(rows_of(root), 1.0);
  }
};

}  // namespace shoal::detail
