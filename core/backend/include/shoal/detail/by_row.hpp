#pragma once

// These functions reduce over a worker's lanes for all rows of a register tile at once, which costs
// far less than a separate reduction for each row.

#include <shoal/detail/worker.hpp>
#include <utility>

namespace shoal::detail::inline SHOAL_ABI {

/// Holds one number for each row of a register tile, for work that is the same on every row. A CPU
/// thread holds all the numbers, and vectorises across them. On a GPU, each run of consecutive
/// lanes holds one.
template <class T, int Rows>
struct ByRow {
  /// Each lane holds `held` numbers, and `run` consecutive lanes hold the same rows.
  static constexpr int held = Traits::gpu ? 1 : Rows;
  static constexpr int run = Traits::gpu ? Traits::lanes / Rows : 1;

  T values[held];

  KOKKOS_FORCEINLINE_FUNCTION T& operator[](int h) { return values[h]; }
  KOKKOS_FORCEINLINE_FUNCTION T operator[](int h) const { return values[h]; }

  /// Returns the row of the number that this lane holds at index h.
  KOKKOS_FORCEINLINE_FUNCTION static int row(const Worker& worker, int h) {
    return worker.lane() / run + h;
  }
  /// Tells whether this lane is the first of those that hold its rows, and so writes their results.
  KOKKOS_FORCEINLINE_FUNCTION static bool is_first_lane(const Worker& worker) {
    return worker.lane() % run == 0;
  }

  /// Takes this lane's part of an array that is the same on every lane.
  KOKKOS_FORCEINLINE_FUNCTION static ByRow of(const Worker& worker, const T (&all)[Rows]) {
    ByRow own{{all[0]}};
    SHOAL_UNROLL
    for (int r = 1; r < Rows; ++r) {
      if (held > 1 || r == row(worker, 0)) own[r % held] = all[r];
    }
    return own;
  }

  /// Returns the number of row r on every lane.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T everywhere(int r) const {
    return Worker::of_lane(values[r % held], r * run);
  }
};

#if SHOAL_PACK_BYTES == 0

/// Sets least[r] to the least element of pack_of(r) over all lanes. No element may be a NaN.
template <class T, int Rows, class PackOf>
KOKKOS_FORCEINLINE_FUNCTION void least_by_row(const Worker& worker, T (&least)[Rows],
                                              const PackOf& pack_of) {
  // This maps the bits of a float to an integer that sorts the same way, and is its own inverse.
  const auto flip = [](int bits) {
    return std::is_same_v<T, float> ? bits ^ ((bits >> 31) & largest<int>) : bits;
  };
  SHOAL_UNROLL
  for (int r = 0; r < Rows; ++r) {
    least[r] =
        Kokkos::bit_cast<T>(flip(worker.least_of_lanes(flip(Kokkos::bit_cast<int>(pack_of(r))))));
  }
}

/// Sums each row over the lanes, in the same order for any number of rows, and overwrites `sums`.
/// Lanes half a worker apart exchange half of their rows, then lanes a quarter apart, and so on,
/// until each lane is left with one row.
template <int Rows>
KOKKOS_FORCEINLINE_FUNCTION ByRow<double, Rows> sum_by_row(const Worker& worker,
                                                           double (&sums)[Rows]) {
  SHOAL_UNROLL
  for (int apart = Traits::lanes / 2; apart > 0; apart /= 2) {
    const int half = Rows * apart / Traits::lanes;
    const bool upper = (worker.lane() & apart) != 0;
    SHOAL_UNROLL
    for (int r = 0; r < (half > 0 ? half : 1); ++r) {
      const double given = upper ? sums[r] : sums[r + half];
      sums[r] = (upper ? sums[r + half] : sums[r]) + Worker::of_lane(given, worker.lane() ^ apart);
    }
  }
  return {{sums[0]}};
}

#else

/// Joins adjacent pairs of elements. The results for `a` fill the first half of the returned pack,
/// and those for `b` the second.
template <class P, class Join, int... E>
KOKKOS_FORCEINLINE_FUNCTION P join_pairs(P a, P b, Join join,
                                         std::integer_sequence<int, E...> /*elements*/) {
  return join(__builtin_shufflevector(a, b, (2 * E)...),
              __builtin_shufflevector(a, b, (2 * E + 1)...));
}

/// Reduces each row's pack to one number, in the same order for any number of rows. It overwrites
/// `packs`.
template <class T, int Rows, class Join>
KOKKOS_FORCEINLINE_FUNCTION void join_by_row(Pack<T> (&packs)[Rows], Join join, T (&joined)[Rows]) {
  SHOAL_UNROLL
  for (int width = 1; width < pack_size<T>; width *= 2) {
    const int left = Rows > width ? Rows / width : 1;
    SHOAL_UNROLL
    for (int r = 0; r < left; r += 2) {
      packs[r / 2] = join_pairs(packs[r], packs[left > 1 ? r + 1 : r], join,
                                std::make_integer_sequence<int, pack_size<T>>());
    }
  }
  std::memcpy(joined, packs, sizeof joined);
}

template <class T, int Rows, class PackOf>
KOKKOS_FORCEINLINE_FUNCTION void least_by_row(const Worker& /*worker*/, T (&least)[Rows],
                                              const PackOf& pack_of) {
  Pack<T> packs[Rows];
  SHOAL_UNROLL
  for (int r = 0; r < Rows; ++r) packs[r] = pack_of(r);
  join_by_row<T>(packs, Lesser{}, least);
}

template <int Rows>
KOKKOS_FORCEINLINE_FUNCTION ByRow<double, Rows> sum_by_row(const Worker& /*worker*/,
                                                           Pack<double> (&sums)[Rows]) {
  ByRow<double, Rows> joined;
  join_by_row<double>(sums, Plus{}, joined.values);
  return joined;
}

#endif

}  // namespace shoal::detail::inline SHOAL_ABI
