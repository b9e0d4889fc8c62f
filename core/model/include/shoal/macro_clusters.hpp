#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace shoal {

/// By default, clusters are parted by the valleys of density that are too deep to be chance.
/// Thresholds, or paper_rule, pick centres from the decision graph instead, and flag the halo too.
struct PeaksOptions {
  /// K: this many clusters, from the first K - 1 splits of the ClusterTree. With paper_rule, the
  /// centres are the K points with the largest density x distance.
  std::optional<int> clusters;
  /// A centre has at least this density.
  std::optional<double> min_density;
  /// A centre is at least this far from any denser point.
  std::optional<double> min_distance;
  /// The kernel width d_c. Without it, cutoff_quantile sets the width.
  std::optional<double> cutoff;
  /// d_c is this quantile of the distances above zero between the points.
  double cutoff_quantile = 0.02;
  /// Above 1 the tree is cut further down, for finer clusters; below 1, only deeper valleys count.
  double resolution = 1;
  bool paper_rule = false;

  /// Throws InvalidArgument if a value is out of range, or two ways to choose are given.
  void validate() const;
};

/// The order in which the rows come apart. They begin as part 0, and split s, counted from 0, takes
/// part s + 1 out of an earlier part. The first K - 1 splits give K clusters, whose borders are
/// then moved a little. The tree goes a split or more beyond the result, and the paper's rule
/// leaves it empty.
struct ClusterTree {
  std::vector<int> divided;  ///< for each split, the part that it divides
  /// For each split, the evidence of a valley there. Chance seldom gives more than 1.
  std::vector<double> evidence;
  std::vector<int> clusters;  ///< for each part of the result, its cluster
  /// The number of clusters that the data shows by itself.
  int automatic = 0;
  /// False if the alternative is about as well supported.
  bool clear = false;
  /// A second good number of clusters, if there is one.
  std::optional<int> alternative;

  [[nodiscard]] bool empty() const { return clusters.empty(); }

  bool operator==(const ClusterTree&) const = default;
};

/// The result of density peaks on the host. All vectors but `centres` have one entry a
/// micro-cluster.
struct MacroClusters {
  double cutoff = 0;
  std::vector<double> density;
  std::vector<double> distance;  ///< to the nearest denser micro-cluster
  std::vector<int> cluster;      ///< from 0, in order of falling peak density
  std::vector<std::uint8_t> outlier;
  std::vector<int> centres;   ///< for each cluster, the index of its densest micro-cluster
  std::vector<double> reach;  ///< how far from it a row may lie, and be no outlier
  ClusterTree tree;

  /// For a row with this nearest micro-cluster.
  [[nodiscard]] bool is_outlier(int nearest, double squared_distance) const {
    return outlier[nearest] != 0 || squared_distance > reach[nearest] * reach[nearest];
  }

  bool operator==(const MacroClusters&) const = default;
};

}  // namespace shoal
