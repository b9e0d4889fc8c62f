#pragma once

// The steps of k-means on groups of points: their means, and the split of each in two.

#include <array>

#include "group_launcher.hpp"

namespace shoal::detail {

struct GroupMean {
  double rows = 0;
  double squares = 0;  ///< the weighted sum of squared distances from its points to the mean
  std::vector<double> mean;
};

class KMeans {
 public:
  /// `weights` is on the device, and replaces the points' own weights.
  KMeans(const ExecutionSpace& exec, const WeightedPoints& points, double* weights)
      : points_(points), launcher_(exec, points) {
    points_.weight = weights;
  }

  /// Returns the mean of each group. No group may be empty.
  [[nodiscard]] std::vector<GroupMean> means(const std::vector<Group>& groups);

  /// Splits each group in two by 2-means. If a group's points are all equal, one half is empty.
  [[nodiscard]] std::vector<std::array<Group, 2>> bisect(const std::vector<Group>& groups);

 private:
  WeightedPoints points_;
  GroupLauncher launcher_;
  Scratch<double> records_;
  Scratch<int> sides_;
};

}  // namespace shoal::detail
