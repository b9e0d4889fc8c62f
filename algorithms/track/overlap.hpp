#pragma once

#include <map>
#include <shoal/cloud.hpp>
#include <shoal/views.hpp>

namespace shoal::detail {

/// Returns, for each of the points, the index of the nearest one of `among`.
[[nodiscard]] std::vector<int> nearest_points(const ExecutionSpace& exec, const Cloud& points,
                                              const Cloud& among);

/// Holds points with the number of the group that each is in.
struct Grouped {
  Cloud cloud;
  std::vector<int> group;
  int groups = 0;

  /// Appends a cloud as a new group.
  void add(const Cloud& part);
  [[nodiscard]] std::vector<Cloud> parts() const { return cloud.divided(group, groups); }
  /// Returns, for each of the points, the group of the nearest one here.
  [[nodiscard]] std::vector<int> nearest_groups(const ExecutionSpace& exec,
                                                const Cloud& points) const;
};

/// Relates the clusters of now to earlier ones, by the weight that they share. Each point of now
/// *comes from* the cluster of the nearest earlier point, and each earlier point *goes to* the
/// cluster of the nearest point of now.
class Overlap {
 public:
  Overlap(const ExecutionSpace& exec, const Grouped& now, const Grouped& earlier);

  [[nodiscard]] const Cloud& cluster(int c) const { return clusters_[c]; }
  /// Returns the weight of cluster c that comes from the earlier cluster e.
  [[nodiscard]] double weight_from(int c, int e) const;
  /// Returns the weight that comes from e, in all clusters where it touches e.
  [[nodiscard]] double weight_kept(int e) const;
  /// Returns the earlier cluster from which most of c comes.
  [[nodiscard]] int source(int c) const;
  /// Returns the cluster to which most of e goes, or -1 if that does not touch it.
  [[nodiscard]] int destination(int e) const { return destinations_[e]; }
  /// Returns the weight of e that goes to c, or 0 if that does not touch it.
  [[nodiscard]] double inherited(int c, int e) const;

 private:
  std::vector<Cloud> clusters_;
  std::vector<std::map<int, Cloud>> from_;      ///< for each cluster of now
  std::vector<std::map<int, Cloud>> going_to_;  ///< for each earlier one
  std::vector<int> destinations_;
};

}  // namespace shoal::detail
