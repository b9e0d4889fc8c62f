#pragma once

#include <shoal/density_peaks.hpp>

#include "peaks_data.hpp"

namespace shoal::detail {

/// Owns the memory of one call of density peaks. Its arrays share a few allocations, because on a
/// GPU an allocation costs more than a kernel does.
class Workspace {
 public:
  /// Copies the points in, and finds d_c. Throws DataError if a weight or a radius is unusable.
  template <class T>
  Workspace(const ExecutionSpace& exec, Points<T> points, const PointMasses& masses,
            const PeaksOptions& options);

  [[nodiscard]] const PeaksData& data() const { return data_; }
  /// Returns the arrays of the result, whose `centres` have room for every point.
  [[nodiscard]] const DensityPeaks& result() const { return result_; }

 private:
  DensityPeaks result_;
  Vector<char> arena_;
  PeaksData data_{};
};

}  // namespace shoal::detail
