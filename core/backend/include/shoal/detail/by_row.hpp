#pragma once

// Collectives over a worker's lanes for all rows of a tile at once, which costs far less than one
// by one.

#include <shoal/detail/worker.hpp>
#include <utility>

namespace shoal::detail::inline SHOAL_ABI {

/// A number for each row of a tile, for work that is the same on each. A CPU thread holds them all,
/// and vectorises across them. On a GPU, each run of lanes holds one.
template <class T, int Rows>
struct ByRow {
  static constexpr int held = Traits::gpu ? 1 : Rows;
  static constexpr int run = Traits::gpu ? Traits::lanes / Rows : 1;

  T values[held];

  KOKKOS_FORCEINLINE_FUNCTION T& operator[](int h) { return values[h]; }
  KOKKOS_FORCEINLINE_FUNCTION T operator[](int h) const { return values[h]; }

  /// The row of the number that this lane holds at h, and whether no lane before it has that row.
  KOKKOS_FORCEINLINE_FUNCTION static int row(const Worker& worker, int h) {
    return worker.lane() / run + h;
  }
  KOKKOS_FORCEINLINE_FUNCTION static bool speaks(const Worker& worker) {
    return worker.lane() % run == 0;
  }

  /// From numbers that every lane knows.
  KOKKOS_FORCEINLINE_FUNCTION static ByRow of(const Worker& worker, const T (&all)[Rows]) {
    ByRow own{{all[0]}};
    SHOAL_UNROLL
    for (int r = 1; r < Rows; ++r) {
      if (held > 1 || r == row(worker, 0)) own[r % held] = all[r];
    }
    return own;
  }

  /// Row r's number, on every lane.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T everywhere(int r) const {
    return Worker::of_lane(values[r % held], r * run);
  }
};

#if SHOAL_PACK_BYTES == 0

/// least[r] becomes the least element of pack_of(r), none of which may be a NaN.
template <class T, int Rows, class PackOf>
KOKKOS_FORCEINLINE_FUNCTION void least_by_row(const Worker& worker, T (&least)[Rows],
                                              const PackOf& pack_of) {
  // Turns the bits of a float into an integer of the same order, and back.
  const auto flip = [](int bits) {
    return std::is_same_v<T, float> ? bits ^ ((bits >> 31) & largest<int>) : bits;
  };
  SHOAL_UNROLL
  for (int r = 0; r < Rows; ++r) {
    least[r] =
        Kokkos::bit_cast<T>(flip(worker.least_of_lanes(flip(Kokkos::bit_cast<int>(pack_of(r))))));
  }
}

/// The sum of each row's packs, in the same order for any number of rows. It overwrites them. Lanes
/// half a worker apart swap halves of their rows, and so on, until each is left with one.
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

/// Joins each two neighbouring elements: those of `a`, and then those of `b`.
template <class P, class Join, int... E>
KOKKOS_FORCEINLINE_FUNCTION P join_pairs(P a, P b, Join join,
                                         std::integer_sequence<int, E...> /*elements*/) {
  return join(__builtin_shufflevector(a, b, (2 * E)...),
              __builtin_shufflevector(a, b, (2 * E + 1)...));
}

/// Joins the elements of each pack, in the same order for any number of rows. It overwrites them.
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
