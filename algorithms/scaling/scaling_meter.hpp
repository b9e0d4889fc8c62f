#pragma once

#include <shoal/host_communicator.hpp>

#include "point_loader.hpp"

namespace shoal::detail {

/// Joins the moments of each coordinate over the ranks, which all call it together.
[[nodiscard]] std::vector<Moments> of_all_ranks(const HostCommunicator& ranks,
                                                const std::vector<Moments>& own);

/// Measures this rank's rows, so that a scaling can be fitted to those of all ranks.
class ScalingMeter {
 public:
  ScalingMeter(const ExecutionSpace& exec, int columns, std::optional<Sphere> sphere);

  [[nodiscard]] std::int64_t rows() const { return counter_.rows(); }

  void add(const RawRows& rows);
  /// Takes unscaled points, whose places are unit vectors already.
  void add_points(const std::vector<double>& points);

  /// All ranks call it together.
  [[nodiscard]] Scaling fit(Normalization method, const HostCommunicator& ranks) const;

 private:
  ExecutionSpace exec_;
  Scaling unscaled_;
  MomentCounter counter_;
  PointLoader load_;
};

}  // namespace shoal::detail
