#pragma once

#include <shoal/cluster_totals.hpp>
#include <shoal/scaling.hpp>
#include <vector>

namespace shoal {

/// A column in which a cluster differs from the rows of all the others.
struct DistinctiveColumn {
  int column = 0;  ///< among those that were clustered, from 0
  /// The two means, in the input's units.
  double mean = 0;
  double others_mean = 0;
  /// The distance between the means, over the root of the mean of the two variances (Cohen's d).
  /// It is infinite if neither side varies.
  double effect = 0;
};

/// For each cluster, up to `most` columns with an effect of a half or more, the greatest first.
/// Outliers are left out, since one wild value would hide any difference.
[[nodiscard]] std::vector<std::vector<DistinctiveColumn>> distinctive_columns(
    const StreamModel& model, const MacroClusters& macro, const Scaling& scaling, int most = 3);

}  // namespace shoal
