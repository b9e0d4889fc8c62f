#pragma once

// Equal points would fill each other's lists of neighbours, so each set of them is clustered as one
// heavier point.

#include <shoal/density_peaks.hpp>

#include "peaks_data.hpp"

namespace shoal::detail {

class Duplicates {
 public:
  /// Finds the duplicates in the decision graph: a point at distance zero from a denser one is a
  /// copy of it.
  Duplicates(const ExecutionSpace& exec, const PeaksData& data);

  [[nodiscard]] int distinct_count() const { return static_cast<int>(originals_.size()); }

  /// Returns the distinct points, each with the weight of all its copies.
  [[nodiscard]] MicroClusters distinct_points() const;

  /// Gives each point what was found for its original.
  void expand(const DensityPeaks& distinct, DensityPeaks& all) const;

 private:
  ExecutionSpace exec_;
  WeightedPoints points_;
  std::vector<int> originals_;
  std::vector<int> place_;  ///< for each point, the index of its original in originals_
};

}  // namespace shoal::detail
