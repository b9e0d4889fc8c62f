#pragma once

// The operations with which one team of threads works on a group of points, or on a pair of groups.

#include <shoal/detail/solo_team.hpp>

#include "weighted_points.hpp"

namespace shoal::detail {

/// Several sums that a team takes in one pass.
template <int Count>
struct TeamSums {
  double at[Count] = {};

  KOKKOS_FORCEINLINE_FUNCTION TeamSums& operator+=(const TeamSums& other) {
    SHOAL_UNROLL
    for (int s = 0; s < Count; ++s) at[s] += other.at[s];
    return *this;
  }
};

}  // namespace shoal::detail

template <int Count>
struct Kokkos::reduction_identity<shoal::detail::TeamSums<Count>> {
  KOKKOS_FUNCTION static shoal::detail::TeamSums<Count> sum() { return {}; }
};

namespace shoal::detail {

/// A team of threads, with scratch memory for a few vectors that have an entry for each coordinate.
/// Vector 0 is the origin from which coordinates are measured, so that data far from zero keeps its
/// precision.
class GroupTeam : public SoloTeam {
 public:
  static constexpr int vectors = 5;

  /// Returns how many doubles of memory one team needs.
  KOKKOS_FUNCTION static std::int64_t room(int width) {
    return std::int64_t{vectors} * width + Kokkos::max(width, int{Traits::solo_team});
  }

  KOKKOS_FUNCTION GroupTeam(const SoloTeam& team, PaddedRows rows, double* memory)
      : SoloTeam(team), rows_(rows), width_(rows.width()), memory_(memory) {}

  [[nodiscard]] KOKKOS_FUNCTION double* vector(int number) const {
    return memory_ + std::int64_t{number} * width_;
  }

  /// Sets to[k] = value(k) for each coordinate.
  template <class Value>
  KOKKOS_FUNCTION void fill(double* to, const Value& value) const {
    each(width_, [&](int k) { to[k] = value(k); });
  }
  /// Puts the origin halfway between two points.
  KOKKOS_FUNCTION void centre_between(int i, int j) const {
    fill(memory_, [&](int k) { return (rows_.row(i)[k] + rows_.row(j)[k]) / 2; });
  }

  /// Returns a pack of the coordinates of point i, from k on, measured from the origin.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Pack<double> offset(int i, int k) const {
    return load<double>(rows_.row(i) + k) - load<double>(memory_ + k);
  }

  [[nodiscard]] KOKKOS_FUNCTION double dot(const double* a, const double* b) const {
    return sum<double>(width_, [&](int k) { return a[k] * b[k]; });
  }

  /// Sums term(k), which is a pack, over the coordinates. The calling thread does this alone.
  template <class Term>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double over_coordinates(const Term& term) const {
    Pack<double> total{};
    SHOAL_PIPELINE_BY(8)
    for (int k = 0; k < width_; k += pack_size<double>) total += term(k);
    return SingleLane{}.sum<double>(total);
  }

  /// Sets to[k] to `scale` times the sum of term(m, k), a pack, over m in [0, count).
  template <class Term>
  KOKKOS_FUNCTION void sum_vectors(double* to, double scale, int count, const Term& term) const {
    constexpr int step = pack_size<double>;
    const int packs = width_ / step;
    constexpr int terms_per_part = 16;
    const int parts = Kokkos::clamp(int{Traits::solo_team} / packs, 1, 1 + count / terms_per_part);
    double* const partial = vector(vectors);
    each(parts * packs, [&](int n) {
      const int k = n % packs * step;
      Pack<double> total{};
      SHOAL_PIPELINE_BY(8)
      for (int m = n / packs; m < count; m += parts) total += term(m, k);
      store<double>(partial + std::int64_t{n} * step, total);
    });
    fill(to, [&](int k) {
      double total = 0;
      for (int part = 0; part < parts; ++part) total += partial[part * width_ + k];
      return scale * total;
    });
  }

  /// Sets `to` to the mean of the points point(m) under weight(m), and returns the sum of weights.
  template <class PointOf, class Weight>
  KOKKOS_FUNCTION double average(double* to, int count, const PointOf& point,
                                 const Weight& weight) const {
    const auto rows = sum<double>(count, weight);
    sum_vectors(to, rows > 0 ? 1 / rows : 0, count,
                [&](int m, int k) { return weight(m) * offset(point(m), k); });
    return rows;
  }

  /// Returns the m in [0, count) with the greatest score(m), and of equal ones the lowest.
  template <class Score>
  [[nodiscard]] KOKKOS_FUNCTION int best(int count, const Score& score) const {
    const auto top = max<double>(count, score);
    // The score is computed twice, and a compiler may fuse its operations differently each time.
    const double limit = top - 1e-12 * Kokkos::abs(top);
    return -max<int>(count, [&](int m) { return score(m) >= limit ? -m : -count; });
  }

 private:
  PaddedRows rows_;
  int width_;
  double* memory_;
};

}  // namespace shoal::detail
