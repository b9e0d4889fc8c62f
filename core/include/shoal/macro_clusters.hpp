#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace shoal {

/// By default, clusters are parted by the valleys of density that are too deep to be chance.
/// Thresholds, or paper_rule, pick centres from the decision graph instead, and flag the halo too.
struct PeaksOptions {
  /// K: this many clusters, parted by the deepest valleys. Where there are too few, and with
  /// paper_rule, the centres are the K points with the largest density x distance.
  std::optional<int> clusters;
  /// A centre has at least this density.
  std::optional<double> min_density;
  /// A centre is at least this far from any denser point.
  std::optional<double> min_distance;
  /// The kernel width d_c. Without it, cutoff_quantile sets the width.
  std::optional<double> cutoff;
  /// d_c is this quantile of the distances above zero between the points.
  double cutoff_quantile = 0.02;
  /// Above 1 shallower valleys count, for finer clusters; below 1, only deeper ones.
  double resolution = 1;
  bool paper_rule = false;

  /// Throws InvalidArgument if a value is out of range, or two ways to choose are given.
  void validate() const;
};

/// The result of density peaks on the host. All but `centres` have one entry a micro-cluster.
struct MacroClusters {
  double cutoff = 0;
  std::vector<double> density;
  std::vector<double> distance;  ///< to the nearest denser micro-cluster
  std::vector<int> cluster;      ///< from 0, in order of falling peak density
  std::vector<std::uint8_t> outlier;
  std::vector<int> centres;   ///< for each cluster, the index of its densest micro-cluster
  std::vector<double> reach;  ///< how far from it a row may lie, and be no outlier

  /// For a row with this nearest micro-cluster.
  [[nodiscard]] bool is_outlier(int nearest, double squared_distance) const {
    return outlier[nearest] != 0 || squared_distance > reach[nearest] * reach[nearest];
  }

  bool operator==(const MacroClusters&) const = default;
};

}  // namespace shoal
