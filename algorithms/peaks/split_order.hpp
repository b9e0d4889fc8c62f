#pragma once

// Puts the splits of the tree in one order, so that the first K - 1 of them give K clusters. The
// lasting valleys come first. After them, each split is the one that lowers the sum of squares
// most, as in Ward's method, with any evidence of a valley counting in its favour.

#include <queue>

#include "splitter.hpp"

namespace shoal::detail {

class SplitOrder {
 public:
  struct Split {
    int part;                  ///< which is divided; its lighter child becomes the next new part
    std::array<int, 2> nodes;  ///< the heavier child first
    double evidence;
    double priority;  ///< of a split beyond the lasting ones

    bool operator<(const Split& other) const {
      return std::pair(priority, other.part) < std::pair(other.priority, part);
    }
  };

  /// Takes the splits that are `lasting`, from the root down.
  SplitOrder(Dendrogram tree, const std::vector<bool>& lasting, Splitter& splitter,
             KMeans& k_means);

  /// How many clusters the lasting valleys make.
  [[nodiscard]] int automatic() const { return static_cast<int>(automatic_means_.size()); }
  /// The means of those clusters.
  [[nodiscard]] const std::vector<GroupMean>& automatic_means() const { return automatic_means_; }
  /// Those that have been worked out so far.
  [[nodiscard]] const std::vector<Split>& splits() const { return splits_; }

  /// The split that makes `clusters` clusters, which is worked out if need be. Null if there are
  /// too few points. The pointer lasts until the next call.
  const Split* split_into(int clusters);

  /// The points of each part, after the splits that make this many.
  [[nodiscard]] std::vector<Group> groups(int clusters) const;

 private:
  [[nodiscard]] Split make_split(int part, std::array<int, 2> nodes, double evidence,
                                 double gain) const;
  void take_next();
  void plan_new_parts();

  Dendrogram tree_;
  int root_;
  Splitter& splitter_;
  KMeans& k_means_;
  std::vector<Split> splits_;
  std::priority_queue<Split> planned_;
  std::vector<std::pair<int, int>> unplanned_;  ///< parts, each with its node
  std::vector<GroupMean> automatic_means_;
};

/// The squared distance between two means.
double squared_distance(const GroupMean& first, const GroupMean& second);

}  // namespace shoal::detail
