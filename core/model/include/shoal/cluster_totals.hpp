#pragma once

#include <cstdint>
#include <shoal/macro_clusters.hpp>
#include <shoal/stream_model.hpp>
#include <vector>

namespace shoal {

/// Holds, for each macro-cluster, the totals of its micro-clusters, outliers included.
struct ClusterTotals {
  std::vector<double> weight;
  std::vector<double> outlier_weight;  ///< the part of the weight that is in outliers
  std::vector<std::int64_t> micro_clusters;
  std::vector<double> centroid;            ///< clusters x dims
  std::vector<std::int64_t> class_counts;  ///< clusters x classes
  std::vector<std::int64_t> rows;
  std::int64_t outlier_rows = 0;  ///< of all clusters
};

/// Throws DataError unless `macro` is a clustering of the micro-clusters of `model`.
void validate(const StreamModel& model, const MacroClusters& macro);

[[nodiscard]] ClusterTotals cluster_totals(const StreamModel& model, const MacroClusters& macro);

}  // namespace shoal
