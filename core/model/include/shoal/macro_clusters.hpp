#pragma once

// This header holds the options and results of density peaks, PaStream's offline phase, which
// groups micro-clusters into macro-clusters.

#include <cstdint>
#include <optional>
#include <vector>

namespace shoal {

/// Says how density peaks chooses the clusters. By default, it separates them at the valleys of
/// density that are too deep to be chance. With thresholds or paper_rule, it picks centres from the
/// decision graph instead, and also flags each cluster's halo as outliers.
struct PeaksOptions {
  /// Asks for exactly K clusters, which come from the first K - 1 splits of the ClusterTree. With
  /// paper_rule, the centres are the K points with the largest product of density and distance.
  std::optional<int> clusters;
  /// A centre has at least this density.
  std::optional<double> min_density;
  /// A centre is at least this far from any denser point.
  std::optional<double> min_distance;
  /// Sets the kernel width d_c. If it is not given, cutoff_quantile decides the width.
  std::optional<double> cutoff;
  /// By default, d_c is this quantile of the non-zero distances between the points.
  double cutoff_quantile = 0.02;
  /// Above 1 the tree is cut further down, for finer clusters; below 1, only deeper valleys count.
  double resolution = 1;
  bool paper_rule = false;

  /// Throws InvalidArgument if a value is out of range, or two ways to choose are given.
  void validate() const;

  bool operator==(const PeaksOptions&) const = default;
};

/// Records the order in which the data splits into clusters. All rows begin in part 0, and split s,
/// counted from 0, takes part s + 1 out of an earlier part. The first K - 1 splits give K clusters,
/// whose borders are then moved a little. The tree goes at least one split beyond the result, where
/// there is one to make. It is empty under the paper's rule.
struct ClusterTree {
  std::vector<int> divided;  ///< for each split, the part that it divides
  /// Holds the evidence of a valley at each split. Chance seldom gives more than 1.
  std::vector<double> evidence;
  std::vector<int> clusters;  ///< for each part of the result, its cluster
  /// The data shows this many clusters by itself, when no count is asked for.
  int automatic = 0;
  /// This is false if the alternative count is about as well supported as the automatic one.
  bool clear = false;
  /// Holds a second good number of clusters, if there is one.
  std::optional<int> alternative;

  [[nodiscard]] bool empty() const { return clusters.empty(); }

  bool operator==(const ClusterTree&) const = default;
};

/// Holds the result of density peaks on the host. Every vector but `centres` has one entry for each
/// micro-cluster.
struct MacroClusters {
  double cutoff = 0;
  std::vector<double> density;
  std::vector<double> distance;  ///< distance to the nearest denser micro-cluster
  std::vector<int> cluster;      ///< numbered from 0, in order of falling peak density
  std::vector<std::uint8_t> outlier;
  std::vector<int> centres;   ///< for each cluster, the index of its densest micro-cluster
  std::vector<double> reach;  ///< a row further than this from the micro-cluster is an outlier
  ClusterTree tree;

  /// Tells whether a row is an outlier, given its nearest micro-cluster and the squared distance to
  /// it.
  [[nodiscard]] bool is_outlier(int nearest, double squared_distance) const {
    return outlier[nearest] != 0 || squared_distance > reach[nearest] * reach[nearest];
  }

  bool operator==(const MacroClusters&) const = default;
};

}  // namespace shoal
