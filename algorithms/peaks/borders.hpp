#pragma once

#include "forest.hpp"

namespace shoal::detail {

/// For each point, the densest point near it in another cluster.
class Borders {
 public:
  enum class Toward { any_cluster, denser_peak };

  Borders(const ExecutionSpace& exec, const WeightedPoints& points, const DecisionGraph& graph);

  /// Points are near within `gap` plus `radii` times the sum of their radii. Returns each point's
  /// neighbour, or -1.
  [[nodiscard]] const int* find(const Forest& forest, Toward toward, double gap,
                                double radii) const;

 private:
  ExecutionSpace exec_;
  WeightedPoints points_;
  DecisionGraph graph_;
  Vector<double> peak_;
  Vector<std::int64_t> centre_;
  Vector<int> neighbour_;
};

}  // namespace shoal::detail
