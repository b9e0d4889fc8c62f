#pragma once

// Projects two groups on the line that separates them best, and looks for a valley along it.

#include "line_histogram.hpp"
#include "valleys.hpp"

namespace shoal::detail {

/// The members of one group that are within the current ball.
struct GroupSide {
  GroupMember* members;
  int count;
};

class Projection {
 public:
  /// The team's origin must be the contact, where the two groups touch. `contact_variance` is the
  /// variance of the rows around it, and `dimension` is the intrinsic dimension of the rows.
  KOKKOS_FUNCTION Projection(const GroupTeam& team, const PeaksData& data, double copies,
                             double contact_variance, double dimension)
      : team_(team),
        points_(data.points),
        level_(data.near.level),
        copies_(copies),
        contact_variance_(contact_variance),
        steepness_(Kokkos::clamp(dimension / 2, 1.0, 4.0)),
        means_{team.vector(1), team.vector(2)},
        axis_(team.vector(3)),
        turn_(team.vector(4)) {}

  /// Sets the two sides, which must not be empty, and computes their means.
  KOKKOS_FUNCTION void look_at(const GroupSide (&sides)[2]) {
    for (int s = 0; s < 2; ++s) {
      const GroupMember* const members = sides[s].members;
      sides_[s] = sides[s];
      rows_[s] = team_.average(
          means_[s], sides[s].count, [&](int m) { return members[m].point; },
          [&](int m) { return points_.weight[members[m].point]; });
      observations_[s] = team_.sum<double>(
          sides[s].count, [&](int m) { return points_.observations[members[m].point]; });
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION double rows() const { return rows_[0] + rows_[1]; }
  /// Returns the observations of the side that has fewer.
  [[nodiscard]] KOKKOS_FUNCTION double observations() const {
    return Kokkos::min(observations_[0], observations_[1]);
  }

  /// Returns the evidence of a valley between the sides, or `to_beat` if that is more.
  [[nodiscard]] KOKKOS_FUNCTION double evidence(double to_beat) const {
    team_.fill(axis_, [&](int k) { return means_[1][k] - means_[0][k]; });
    const double length = normalise(axis_);
    if (length == 0) return to_beat;
    if (points_.rows.dims > 1) turn_towards_discriminant();
    const Hump first = project(0, length);
    const Hump second = project(1, length);
    const double apart = second.mean - first.mean;
    if (apart < first.deviation + second.deviation) return to_beat;

    const LineHistogram histogram(first, second);
    // A window on a few rows catches or misses each by luck, so the rows are blurred if the humps
    // are far enough apart.
    const double room = apart > 4 * (first.deviation + second.deviation) ? 2 : 0;
    const double blur[2] = {room * first.deviation * first.deviation / first.observations,
                            room * second.deviation * second.deviation / second.observations};
    const auto totals = team_.sum<LineHistogram::Totals>(count(), [&](int m) {
      const GroupMember& at = member(m);
      const double rows = points_.weight[at.point];
      return histogram.spread(at.position, at.variance + blur[m < sides_[0].count ? 0 : 1],
                              {0, rows, rows * at.lateral, rows * level_[at.point],
                               rows * rows / points_.observations[at.point]});
    });
    const double cosine = straightness(apart);
    return team_.max<double>(rule::valley_bins, [&](int bin) {
      return histogram.evidence(totals, bin, cosine, steepness_, to_beat);
    });
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION int count() const { return sides_[0].count + sides_[1].count; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION GroupMember& member(int m) const {
    return m < sides_[0].count ? sides_[0].members[m] : sides_[1].members[m - sides_[0].count];
  }
  /// Returns a pack of member m's coordinates, measured from the mean of its side.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Pack<double> deviation(int m, int k) const {
    return team_.offset(member(m).point, k) -
           load<double>((m < sides_[0].count ? means_[0] : means_[1]) + k);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double deviation_along(const double* direction,
                                                                   int m) const {
    return team_.over_coordinates(
        [&](int k) { return deviation(m, k) * load<double>(direction + k); });
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double variance_along(const double* direction,
                                                                  int i) const {
    if (points_.radius[i] == 0) return 0;
    return team_.over_coordinates([&](int k) {
      const Pack<double> part = load<double>(direction + k);
      return part * part * load<double>(points_.variance.row(i) + k);
    });
  }

  /// Scales a vector to length one, and returns the length that it had.
  KOKKOS_FUNCTION double normalise(double* vector) const {
    const double length = Kokkos::sqrt(team_.dot(vector, vector));
    if (length > 0) team_.fill(vector, [&](int k) { return vector[k] / length; });
    return length;
  }

  /// Turns the axis towards Fisher's discriminant, which best separates long groups that lie side
  /// by side. It takes one step of conjugate gradients, which is exact in a plane and needs no
  /// matrix. As in the James-Stein estimator, the step is shortened by the part that chance
  /// explains.
  KOKKOS_FUNCTION void turn_towards_discriminant() const {
    const double by_chance = 2 * points_.rows.dims / (observations_[0] + observations_[1]);
    if (by_chance >= 1) return;
    team_.each(count(), [&](int m) { member(m).position = deviation_along(axis_, m); });
    team_.sum_vectors(turn_, 1 / rows(), count(), [&](int m, int k) {
      const GroupMember& at = member(m);
      return points_.weight[at.point] *
             (at.position * deviation(m, k) +
              load<double>(points_.variance.row(at.point) + k) * load<double>(axis_ + k));
    });
    const double along = team_.dot(turn_, axis_);
    if (!(along > 0)) return;
    team_.fill(turn_, [&](int k) { return turn_[k] / along - axis_[k]; });
    const double slope = normalise(turn_);
    constexpr double negligible_slope = 1e-9;
    if (slope < negligible_slope) return;
    const auto squares = team_.sum<double>(count(), [&](int m) {
      const int i = member(m).point;
      const double across = deviation_along(turn_, m);
      return points_.weight[i] * (across * across + variance_along(turn_, i));
    });
    const double tangent = slope * along * rows() / squares;
    const double squared_correlation = slope * tangent;
    const double step = tangent * Kokkos::max(1 - by_chance / squared_correlation, 0.0);
    const double cosine = 1 / Kokkos::sqrt(1 + step * step);
    team_.fill(axis_, [&](int k) { return cosine * (axis_[k] - step * turn_[k]); });
  }

  /// Projects side s on the axis. Each row pulls its side's mean, and so the line, towards itself.
  /// In many dimensions that alone would separate any two groups, so each position leaves the row's
  /// own pull out.
  [[nodiscard]] KOKKOS_FUNCTION Hump project(int s, double length) const {
    const double centre = team_.dot(means_[s], axis_);
    const double pull =
        (s == 0 ? -1 : 1) * copies_ / Kokkos::max(rows_[s] - copies_, copies_) / length;
    const int first = s == 0 ? 0 : sides_[0].count;
    const auto sums = team_.sum<TeamSums<2>>(sides_[s].count, [&](int n) {
      const int m = first + n;
      GroupMember& at = member(m);
      const double own = points_.squared_radius(at.point);
      const double along = deviation_along(axis_, m);
      const double squares = own + team_.over_coordinates([&](int k) {
        const Pack<double> part = deviation(m, k);
        return part * part;
      });
      const double shift = along - pull * squares;
      at.variance = variance_along(axis_, at.point);
      at.position = centre + shift;
      at.lateral =
          Kokkos::max(at.squared - (centre + along) * (centre + along) + own - at.variance, 0.0);
      const double rows = points_.weight[at.point];
      return TeamSums<2>{{rows * shift, rows * (shift * shift + at.variance)}};
    });
    const double shift = sums.at[0] / rows_[s];
    const double variance = Kokkos::max(sums.at[1] / rows_[s] - shift * shift, 0.0);
    constexpr double least_deviation = 1e-3;  // as a share of the distance between the means
    return {centre + shift, Kokkos::max(Kokkos::sqrt(variance), least_deviation * length),
            observations_[s]};
  }

  /// Returns the cosine of the bend at the contact. The two means of a bent shape lie to one side
  /// of the contact. An offset within the contact's own neighbourhood does not count.
  [[nodiscard]] KOKKOS_FUNCTION double straightness(double apart) const {
    constexpr double bend = 1.5;
    team_.fill(turn_, [&](int k) { return (means_[0][k] + means_[1][k]) / 2; });
    const double along = team_.dot(turn_, axis_);
    const double offset =
        Kokkos::max(team_.dot(turn_, turn_) - along * along - contact_variance_, 0.0);
    return Kokkos::max(1 / Kokkos::sqrt(1 + bend * offset / (apart * apart / 4)),
                       double{rule::half_circle_share});
  }

  const GroupTeam& team_;
  const WeightedPoints& points_;
  const double* level_;
  double copies_;
  double contact_variance_;
  double steepness_;
  double* means_[2];
  double* axis_;
  double* turn_;
  GroupSide sides_[2] = {};
  double rows_[2] = {};
  double observations_[2] = {};
};

}  // namespace shoal::detail
