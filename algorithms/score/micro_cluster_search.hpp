#pragma once

#include <shoal/detail/rows.hpp>
#include <shoal/nearest.hpp>

#include "scaling/point_loader.hpp"
#include "surroundings.hpp"

namespace shoal::detail {

/// Finds the nearest micro-cluster of raw rows in a model that does not change, and scores them.
class MicroClusterSearch {
 public:
  /// Each has an entry for every row, and is valid until the next search.
  struct Found {
    std::span<const int> nearest;  ///< -1 for a row that cannot be used
    std::span<const double> squared_distance;
    std::span<const double> score;  ///< empty if there are no surroundings
  };

  /// `surroundings` may be null.
  MicroClusterSearch(const ExecutionSpace& exec, const StreamModel& micro, const Scaling& scaling,
                     const Surroundings* surroundings);

  /// Waits for the device.
  [[nodiscard]] Found operator()(const RawRows& rows);

  /// Returns how many rows so far lay far outside the range of the scaling.
  [[nodiscard]] std::int64_t far_rows() const { return load_.far_rows(); }

 private:
  ExecutionSpace exec_;
  NearestCentres search_;
  PointLoader load_;
  std::optional<PaddedStorage> centre_;
  std::optional<PaddedStorage> factor_;
  Vector<double> base_;
  Vector<int> nearest_;
  Vector<double> numbers_;  ///< the squared distances, and then the scores
  Downloader<int> download_nearest_;
  Downloader<double> download_numbers_;
};

}  // namespace shoal::detail
