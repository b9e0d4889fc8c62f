#pragma once

#include <shoal/host_communicator.hpp>
#include <shoal/spread.hpp>

#include "point_loader.hpp"

namespace shoal::detail {

/// Measures this rank's rows, so that a scaling can be fitted to those of all ranks.
class ScalingMeter {
 public:
  ScalingMeter(const ExecutionSpace& exec, int columns, std::optional<Sphere> sphere);

  [[nodiscard]] std::int64_t rows() const { return counter_.rows() + weighted_rows_; }

  /// If the rows have one column more than the scaling, that holds their weights.
  void add(const RawRows& rows);
  /// Returns the spreads of all ranks, which call it together. Only the first rows of rank 0 say
  /// which values are tame.
  [[nodiscard]] std::vector<ColumnSpread> spreads(const HostCommunicator& ranks) const;

 private:
  void add_weighted(const std::vector<double>& points, const std::vector<double>& weights);

  ExecutionSpace exec_;
  Scaling unscaled_;
  MomentCounter counter_;
  PointLoader load_;
  std::vector<double> first_points_;
  /// Weighted rows are summed on the host. The counts of these moments are not used.
  std::vector<Moments> weighted_;
  double weight_ = 0;
  std::int64_t weighted_rows_ = 0;
};

}  // namespace shoal::detail
