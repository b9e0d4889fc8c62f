#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace shoal {

/// How density peaks picks its centres: by count, by thresholds or, with neither, automatically.
struct PeaksOptions {
  /// K: the centres are the K points with the largest density x distance.
  std::optional<int> clusters;
  /// A centre has at least this density.
  std::optional<double> min_density;
  /// A centre is at least this far from any denser point.
  std::optional<double> min_distance;
  /// The kernel width d_c. Without it, cutoff_quantile sets the width.
  std::optional<double> cutoff;
  /// d_c is this quantile of the distances above zero between the points.
  double cutoff_quantile = 0.02;

  /// Throws InvalidArgument if a value is out of range, or both K and a threshold are given.
  void validate() const;
};

/// The result of density peaks on the host. All but `centres` have one entry a micro-cluster.
struct MacroClusters {
  double cutoff = 0;
  std::vector<double> density;
  std::vector<double> distance;  ///< to the nearest denser micro-cluster
  std::vector<int> cluster;      ///< from 0, in order of falling peak density
  std::vector<std::uint8_t> outlier;
  std::vector<int> centres;  ///< for each cluster, the index of its densest micro-cluster

  bool operator==(const MacroClusters&) const = default;
};

}  // namespace shoal
