#pragma once

// Statistical tests of clouds, which look at their points along the line between two means.

#include <shoal/cloud.hpp>

namespace shoal::detail {

[[nodiscard]] double squared_distance(std::span<const double> a, std::span<const double> b);

/// Tells whether two clouds are near enough, for their spreads, to be one cluster at two times.
[[nodiscard]] bool touch(const Cloud& a, const Cloud& b);

/// Returns the log-likelihood ratio of two counts of rows differing in rate, when they were drawn
/// from these two numbers of rows.
[[nodiscard]] double evidence_of_difference(double first, double of_first, double second,
                                            double of_second);

/// The line from the mean of one cloud to that of another.
class Line {
 public:
  Line(const Cloud& from, const Cloud& to);

  /// These return log-likelihood ratios: of a valley between the two clouds, and of none. A valley
  /// of middling depth gives neither, so that clusters do not split and merge by turns.
  [[nodiscard]] double evidence_of_valley() const;
  [[nodiscard]] double evidence_of_bridge() const;

  /// Tells whether two samples lie differently along the line, by more than chance explains.
  [[nodiscard]] bool differ(const Cloud& before, const Cloud& now) const;

 private:
  /// Returns each point's position, which is 0 at the first mean and 1 at the second.
  [[nodiscard]] std::vector<double> positions(const Cloud& cloud) const;
  /// Compares two depths of the valley, each given as its density over that of the lower end.
  [[nodiscard]] double evidence(double depth, double other_depth) const;

  std::vector<double> origin_;
  std::vector<double> step_;
  double end_rows_ = 0;     ///< around the mean that has fewer
  double middle_rows_ = 0;  ///< in the emptiest stretch between them, which is half as long
};

}  // namespace shoal::detail
