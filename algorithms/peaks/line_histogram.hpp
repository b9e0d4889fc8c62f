#pragma once

// The statistics of the valley test. It counts the rows of two groups along the line between them,
// and measures the evidence of a valley in those counts.

#include "group_team.hpp"
#include "rule.hpp"

namespace shoal::detail {

/// Describes where one group's rows lie on the line. Such a mode of the density is called a hump.
struct Hump {
  double mean;
  double deviation;
  double observations;
};

/// The rows in an interval of the line, and weighted sums over them.
struct LineInterval {
  double width;
  double rows;
  double lateral;     ///< the sum of the squared distances from the line
  double level;       ///< the sum of the local levels of density
  double dispersion;  ///< the sum of the rows that make one observation
};

/// Returns the log-likelihood ratio of two Poisson counts in two exposures, for "the second rate is
/// lower" against "they are equal".
KOKKOS_INLINE_FUNCTION double lower_rate_evidence(double count, double exposure, double low_count,
                                                  double low_exposure) {
  if (!(count * low_exposure > low_count * exposure)) return 0;
  const double rate = (count + low_count) / (exposure + low_exposure);
  return count * Kokkos::log(count / (rate * exposure)) +
         (low_count > 0 ? low_count * Kokkos::log(low_count / (rate * low_exposure)) : 0);
}

/// Divides the line into intervals: a window on each hump, and bins between the two.
class LineHistogram {
 public:
  static constexpr int intervals = rule::valley_bins + 2;
  static constexpr int edges = intervals + 1;
  /// This holds the four sums of a LineInterval for each window and bin.
  using Totals = TeamSums<4 * intervals>;

  KOKKOS_FUNCTION LineHistogram(const Hump& first, const Hump& second) : humps_{first, second} {
    const double from = first.mean + rule::hump_deviations * first.deviation;
    const double to = second.mean - rule::hump_deviations * second.deviation;
    SHOAL_UNROLL
    for (int e = 1; e < edges - 1; ++e) edge_[e] = from + (to - from) * (e - 1) / rule::valley_bins;
    edge_[0] = 2 * first.mean - from;
    edge_[edges - 1] = 2 * second.mean - to;
  }

  /// Returns one point's part of the totals. Its rows are spread evenly over a span that has their
  /// variance, so that points from uniform data add up to uniform counts.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Totals spread(double position, double variance,
                                                          const LineInterval& sums) const {
    const double span =
        Kokkos::max(Kokkos::sqrt(12 * variance), 1e-12 * (edge_[edges - 1] - edge_[0]));
    const double per_span = 1 / span;
    const auto before = [&](int e) {
      return Lesser{}(Greater{}((edge_[e] - position) * per_span, -0.5), 0.5);
    };
    Totals totals;
    SHOAL_ACROSS_ROWS
    for (int s = 0; s < intervals; ++s) {
      const double share = before(s + 1) - before(s);
      totals.at[s] = share * sums.rows;
      totals.at[intervals + s] = share * sums.lateral;
      totals.at[2 * intervals + s] = share * sums.level;
      totals.at[3 * intervals + s] = share * sums.dispersion;
    }
    return totals;
  }

  /// Returns the most evidence of any run of bins that starts at `first_bin`, or `to_beat` if that
  /// is more. `straightness` is the cosine by which a bend crowds the humps' rows together on the
  /// line, and `steepness` turns a difference of levels into one of log-density.
  [[nodiscard]] KOKKOS_FUNCTION double evidence(const Totals& totals, int first_bin,
                                                double straightness, double steepness,
                                                double to_beat) const {
    LineInterval windows[2] = {};
    extend(windows[0], totals, 0);
    extend(windows[1], totals, intervals - 1);
    if (!(windows[0].rows > 0 && windows[1].rows > 0)) return to_beat;
    const double most_rate =
        2 * straightness /
        (windows[0].width / windows[0].rows + windows[1].width / windows[1].rows);
    const double least_dispersion = Kokkos::min(windows[0].dispersion / windows[0].rows,
                                                windows[1].dispersion / windows[1].rows);
    double most = to_beat;
    LineInterval valley{};
    for (int s = first_bin + 1; s < intervals - 1; ++s) {
      extend(valley, totals, s);
      // Pearson's chi-squared bounds the evidence, and costs far less.
      const double expected = most_rate * valley.width;
      const double missing = expected - valley.rows;
      if (missing <= 0 || missing * missing <= most * expected * least_dispersion) continue;
      const double rates[2] = {straightness * expected_rate(0, windows[0], valley, steepness),
                               straightness * expected_rate(1, windows[1], valley, steepness)};
      most = Kokkos::max(most, shortfall_evidence(windows, rates, valley));
    }
    return most;
  }

 private:
  KOKKOS_FUNCTION void extend(LineInterval& interval, const Totals& totals, int s) const {
    interval.width += edge_[s + 1] - edge_[s];
    interval.rows += totals.at[s];
    interval.lateral += totals.at[intervals + s];
    interval.level += totals.at[2 * intervals + s];
    interval.dispersion += totals.at[3 * intervals + s];
  }

  /// Returns the rows per length that the valley would hold if it were just more of this hump. A
  /// hump that reaches further sideways, like the arm of a U, counts only at the valley's breadth.
  /// Unless the valley's rows are locally sparser, it is only a neck, and less is expected of it.
  /// The valley's means include one pseudo-observation, so that they exist for an empty valley too.
  [[nodiscard]] KOKKOS_FUNCTION double expected_rate(int side, const LineInterval& window,
                                                     const LineInterval& valley,
                                                     double steepness) const {
    const double one = window.dispersion / window.rows;
    const double lateral = window.lateral / window.rows;
    const double level = window.level / window.rows;
    const double valley_lateral = (valley.lateral + one * lateral) / (valley.rows + one);
    const double valley_level = (valley.level + one * (level - 1)) / (valley.rows + one);
    const double variance = 1.5 * humps_[side].deviation * humps_[side].deviation;
    const double breadth =
        Kokkos::sqrt(Kokkos::clamp((valley_lateral + variance) / (lateral + variance), 0.0, 1.0));
    const double depth = steepness * Kokkos::max(level - valley_level, 0.0);
    return window.rows / window.width * breadth *
           Kokkos::min(rule::neck_share * Kokkos::exp(depth), 1.0);
  }

  /// Returns the evidence that the valley holds too few rows. With no valley, the rate between two
  /// humps is at least the harmonic mean of theirs. That holds for a Gaussian, for a uniform
  /// density, and for tails as heavy as Cauchy's.
  [[nodiscard]] KOKKOS_FUNCTION double shortfall_evidence(const LineInterval (&windows)[2],
                                                          const double (&rates)[2],
                                                          const LineInterval& valley) const {
    const double rate = 2 / (1 / rates[0] + 1 / rates[1]);
    double relative_variance = 0;
    double dispersion = 0;
    for (int side = 0; side < 2; ++side) {
      const double share = rate / rates[side] / 2;
      const double own = windows[side].dispersion / windows[side].rows;
      // One observation of each hump went into placing its window.
      const double observations = windows[side].rows / own * (1 - 1 / humps_[side].observations);
      relative_variance += share * share / observations;
      dispersion += share * own;
    }
    const double count = 1 / relative_variance;
    return lower_rate_evidence(count, count * dispersion / rate, valley.rows / dispersion,
                               valley.width);
  }

  Hump humps_[2];
  double edge_[edges];
};

}  // namespace shoal::detail
