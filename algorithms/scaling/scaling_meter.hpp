#pragma once

#include <shoal/host_communicator.hpp>
#include <shoal/spread.hpp>

#include "point_loader.hpp"

namespace shoal::detail {

/// Measures this rank's rows, so that a scaling can be fitted to those of all ranks.
class ScalingMeter {
 public:
  ScalingMeter(const ExecutionSpace& exec, int columns, std::optional<Sphere> sphere);

  [[nodiscard]] std::int64_t rows() const { return counter_.rows(); }

  void add(const RawRows& rows);
  /// Returns the spreads of all ranks, which call it together. Only the first rows of rank 0 say
  /// which values are tame.
  [[nodiscard]] std::vector<ColumnSpread> spreads(const HostCommunicator& ranks) const;

 private:
  ExecutionSpace exec_;
  Scaling unscaled_;
  MomentCounter counter_;
  PointLoader load_;
  std::vector<double> first_points_;
};

}  // namespace shoal::detail
