#pragma once

// The rows of two groups, counted along the line between them, and the evidence of a valley there.

#include "group_team.hpp"
#include "rule.hpp"

namespace shoal::detail {

/// Where one group's rows lie on the line.
struct Hump {
  double mean;
  double deviation;
  double observations;
};

/// The rows in a stretch of the line, and sums over them.
struct Stretch {
  double width;
  double rows;
  double lateral;     ///< of the squared distance from the line
  double level;       ///< of the local level of density
  double dispersion;  ///< of the rows that make one observation
};

/// The log-likelihood ratio of two Poisson counts in two exposures, for "the second rate is lower"
/// against "they are equal".
KOKKOS_INLINE_FUNCTION double lower_rate_evidence(double count, double exposure, double low_count,
                                                  double low_exposure) {
  if (!(count * low_exposure > low_count * exposure)) return 0;
  const double rate = (count + low_count) / (exposure + low_exposure);
  return count * Kokkos::log(count / (rate * exposure)) +
         (low_count > 0 ? low_count * Kokkos::log(low_count / (rate * low_exposure)) : 0);
}

/// The line is cut into a window on each hump, and bins between the two.
class Profile {
 public:
  static constexpr int stretches = rule::valley_bins + 2;
  static constexpr int edges = stretches + 1;
  /// For each window and bin, the four sums of a Stretch.
  using Totals = Sums<4 * stretches>;

  KOKKOS_FUNCTION Profile(const Hump& first, const Hump& second) : humps_{first, second} {
    const double from = first.mean + rule::hump_deviations * first.deviation;
    const double to = second.mean - rule::hump_deviations * second.deviation;
    SHOAL_UNROLL
    for (int e = 1; e < edges - 1; ++e) edge_[e] = from + (to - from) * (e - 1) / rule::valley_bins;
    edge_[0] = 2 * first.mean - from;
    edge_[edges - 1] = 2 * second.mean - to;
  }

  /// One point's part of the totals. Its rows are spread evenly over a span with their variance,
  /// so the points of a level stretch add up to a level stretch.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Totals spread(double position, double variance,
                                                          const Stretch& sums) const {
    const double span =
        Kokkos::max(Kokkos::sqrt(12 * variance), 1e-12 * (edge_[edges - 1] - edge_[0]));
    const double per_span = 1 / span;
    const auto before = [&](int e) {
      return Lesser{}(Greater{}((edge_[e] - position) * per_span, -0.5), 0.5);
    };
    Totals totals;
    SHOAL_ACROSS_ROWS
    for (int s = 0; s < stretches; ++s) {
      const double share = before(s + 1) - before(s);
      totals.at[s] = share * sums.rows;
      totals.at[stretches + s] = share * sums.lateral;
      totals.at[2 * stretches + s] = share * sums.level;
      totals.at[3 * stretches + s] = share * sums.dispersion;
    }
    return totals;
  }

  /// The most evidence that the run of bins from this one on, of any length, has, or `to_beat` if
  /// that is more. `straightness` is the cosine by which a bend crowds the humps' rows together on
  /// the line, and `steepness` turns a difference of levels into one of log-density.
  [[nodiscard]] KOKKOS_FUNCTION double evidence(const Totals& totals, int first_bin,
                                                double straightness, double steepness,
                                                double to_beat) const {
    Stretch windows[2] = {};
    extend(windows[0], totals, 0);
    extend(windows[1], totals, stretches - 1);
    if (!(windows[0].rows > 0 && windows[1].rows > 0)) return to_beat;
    const double most_rate =
        2 * straightness /
        (windows[0].width / windows[0].rows + windows[1].width / windows[1].rows);
    const double least_dispersion = Kokkos::min(windows[0].dispersion / windows[0].rows,
                                                windows[1].dispersion / windows[1].rows);
    double most = to_beat;
    Stretch valley{};
    for (int s = first_bin + 1; s < stretches - 1; ++s) {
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
  KOKKOS_FUNCTION void extend(Stretch& stretch, const Totals& totals, int s) const {
    stretch.width += edge_[s + 1] - edge_[s];
    stretch.rows += totals.at[s];
    stretch.lateral += totals.at[stretches + s];
    stretch.level += totals.at[2 * stretches + s];
    stretch.dispersion += totals.at[3 * stretches + s];
  }

  /// The rows per length that the valley would hold if it were just more of this hump. A hump that
  /// stretches further sideways, like the arm of a U, counts only at the valley's breadth; and
  /// unless the valley's own rows are sparser, it is a neck. The valley's means include one made-up
  /// observation, so that an empty valley has them too.
  [[nodiscard]] KOKKOS_FUNCTION double expected_rate(int side, const Stretch& window,
                                                     const Stretch& valley,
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

  /// With no valley, the rate between two humps is at least the harmonic mean of theirs. That holds
  /// for a bell, for a level stretch, and for tails as heavy as Cauchy's.
  [[nodiscard]] KOKKOS_FUNCTION double shortfall_evidence(const Stretch (&windows)[2],
                                                          const double (&rates)[2],
                                                          const Stretch& valley) const {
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
