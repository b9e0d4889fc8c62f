#pragma once

// Puts the splits of the tree in one order, so that the first K - 1 of them give K clusters. The
// lasting valleys, which lasting_splits() chooses, come first. After them, each split is the one
// that lowers the sum of squares most, as in Ward's method, with any evidence of a valley counting
// in its favour.

#include <queue>

#include "splitter.hpp"

namespace shoal::detail {

class SplitOrder {
 public:
  struct TreeSplit {
    int part;                  ///< the part that is divided; its lighter child gets a new number
    std::array<int, 2> nodes;  ///< the heavier child first
    double evidence;
    double priority;  ///< orders the splits after the lasting ones

    bool operator<(const TreeSplit& other) const {
      return std::pair(priority, other.part) < std::pair(other.priority, part);
    }
  };

  /// Takes the splits that are `lasting`, from the root down.
  SplitOrder(Dendrogram tree, const std::vector<bool>& lasting, Splitter& splitter,
             KMeans& k_means);

  /// Returns how many clusters the lasting valleys make.
  [[nodiscard]] int automatic() const { return static_cast<int>(automatic_means_.size()); }
  /// Returns the means of those clusters.
  [[nodiscard]] const std::vector<GroupMean>& automatic_means() const { return automatic_means_; }
  /// Returns the splits that have been worked out so far.
  [[nodiscard]] const std::vector<TreeSplit>& splits() const { return splits_; }

  /// Returns the split that makes `clusters` clusters, and works it out if need be. Returns null if
  /// there are too few points. The pointer is valid until the next call.
  const TreeSplit* split_into(int clusters);

  /// Returns the points of each part, after the splits that make this many clusters.
  [[nodiscard]] std::vector<Group> groups(int clusters) const;

 private:
  [[nodiscard]] TreeSplit make_split(int part, std::array<int, 2> nodes, double evidence,
                                     double gain) const;
  void take_next();
  void plan_new_parts();

  Dendrogram tree_;
  int root_;
  Splitter& splitter_;
  KMeans& k_means_;
  std::vector<TreeSplit> splits_;
  std::priority_queue<TreeSplit> planned_;
  std::vector<std::pair<int, int>> unplanned_;  ///< parts, each with its node
  std::vector<GroupMean> automatic_means_;
};

/// Returns the squared distance between two means.
double squared_distance(const GroupMean& first, const GroupMean& second);

}  // namespace shoal::detail
