#pragma once

#include <shoal/density_peaks.hpp>

#include "landscape.hpp"

namespace shoal::detail {

/// The memory of one call of density peaks. Its arrays share a few allocations, as each costs a
/// GPU more than a kernel does.
class Workspace {
 public:
  /// Copies the points in, and finds d_c. Throws DataError if a weight or a radius is unusable.
  template <class T>
  Workspace(const ExecutionSpace& exec, Points<T> points, const PointMasses& masses,
            const PeaksOptions& options);

  [[nodiscard]] const Landscape& landscape() const { return land_; }
  /// Its `centres` have room for every point.
  [[nodiscard]] const DensityPeaks& result() const { return result_; }

 private:
  DensityPeaks result_;
  Vector<char> arena_;
  Landscape land_{};
};

}  // namespace shoal::detail
