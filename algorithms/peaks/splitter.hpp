#pragma once

// Looks for valleys from the top down. The graph can miss one, above all in many dimensions, so a
// group is also cut in two by k-means, and that cut is tested like any border.

#include "graph.hpp"
#include "k_means.hpp"
#include "valleys.hpp"

namespace shoal::detail {

struct Bisection {
  std::array<Group, 2> halves;
  double evidence = 0;

  /// Tells whether both halves have points, which they cannot in a group of one.
  [[nodiscard]] bool divides() const { return !halves[0].empty() && !halves[1].empty(); }
};

class Splitter {
 public:
  Splitter(const Graph& graph, KMeans& k_means, ValleyTest& test)
      : graph_(graph), k_means_(k_means), test_(test), side_(graph.points(), -1) {}

  [[nodiscard]] std::vector<Bisection> bisect(const std::vector<Group>& groups);

  /// Bisects the groups, and their halves, for as long as a cut has more than this evidence.
  [[nodiscard]] std::vector<Group> split_at_valleys(std::vector<Group> groups, double evidence);

 private:
  /// Returns the ends of the highest link between the halves, or a point of each if there is no
  /// link.
  [[nodiscard]] std::array<int, 2> contact(const std::array<Group, 2>& halves);

  const Graph& graph_;
  KMeans& k_means_;
  ValleyTest& test_;
  std::vector<int> side_;  ///< for each point, -1 except within contact()
};

}  // namespace shoal::detail
