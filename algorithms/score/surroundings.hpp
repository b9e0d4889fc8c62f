#pragma once

// A row's anomaly score is its *distance to a measure*: the root mean square of its distances to
// the nearest share of all weight. That share is found once for each micro-cluster, and serves all
// rows that are nearest to it. So a row takes one search and one further distance.

#include <shoal/stream_model.hpp>
#include <shoal/views.hpp>
#include <span>

namespace shoal::detail {

/// For a row x that is nearest to micro-cluster i, the square of the score is
/// base[i] + the sum over k of factor[i, k] (x[k] - centre[i, k])^2.
struct Surroundings {
  int dims = 0;
  std::vector<double> centre;  ///< row-major, as the next one is
  std::vector<double> factor;
  std::vector<double> base;

  /// Returns what coordinate k of x adds to that square.
  [[nodiscard]] double term(std::size_t i, int k, double x) const {
    const double offset = x - centre[i * dims + k];
    return factor[i * dims + k] * offset * offset;
  }
  /// Returns the root mean square of the scores of a micro-cluster's own rows.
  [[nodiscard]] double score_of(const StreamModel& micro, std::size_t i) const;
};

/// The scores are in a unit that gives the model's ordinary rows a mean of 1.
[[nodiscard]] Surroundings surroundings_of(const ExecutionSpace& exec, const StreamModel& micro);

}  // namespace shoal::detail
