#pragma once

#include <shoal/cluster_totals.hpp>
#include <shoal/scaling.hpp>
#include <vector>

namespace shoal {

/// Describes a column in which one cluster differs from the rows of all other clusters.
struct DistinctiveColumn {
  int column = 0;  ///< index among the clustered columns, from 0
  /// These are the column's means inside and outside the cluster, in the input's units.
  double mean = 0;
  double others_mean = 0;
  /// The effect size (Cohen's d) is the distance between the means, divided by the root of the mean
  /// of the two variances. It is infinite if neither side varies.
  double effect = 0;
};

/// Returns, for each cluster, up to `most` columns with an effect size of 0.5 or more, the greatest
/// first. Outliers are left out, since one wild value would hide any difference.
[[nodiscard]] std::vector<std::vector<DistinctiveColumn>> distinctive_columns(
    const StreamModel& model, const MacroClusters& macro, const Scaling& scaling, int most = 3);

}  // namespace shoal
