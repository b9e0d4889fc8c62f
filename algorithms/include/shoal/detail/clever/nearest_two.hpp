#pragma once

#include <shoal/detail/clever/solution.hpp>

// Offsets within a tile or a block fit an int, which is quicker on a GPU.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)
namespace shoal::detail::climb::inline SHOAL_ABI {

using Doubles = Pack<double>;

/// The two least keys of one object, with ties to the lowest row.
class NearestTwo {
  static constexpr double none = no_row;

 public:
  /// Searches the representatives that `move` leaves. coordinate(k) is the object's.
  template <class M, class Coordinate>
  KOKKOS_FORCEINLINE_FUNCTION NearestTwo(const M& metric, const Solution& solution,
                                         const Move& move, const Coordinate& coordinate) {
    constexpr int packs = Traits::gpu ? 4 : 2;
    constexpr int step = pack_size<double>;
    with_terms(metric, [&](const auto& m) {
      for (int first = 0; first < solution.size; first += packs * step) {
        const double* const panel = solution.column(first);
        Doubles sums[packs] = {};
        for (int k = 0; k < solution.dims; ++k) {
          const Doubles own = splat<double>(coordinate(k));
          SHOAL_UNROLL
          for (int p = 0; p < packs; ++p) {
            sums[p] =
                add_packs<double>(m, sums[p], own, load<double>(panel + k * block + p * step));
          }
        }
        SHOAL_UNROLL
        for (int p = 0; p < packs; ++p) {
          if constexpr (pack_size<double> == 1) {
            if (!(element<double>(sums[p], 0) < element<double>(keys_[1], 0))) continue;
          }
          const Doubles rows = load<double>(panel + solution.dims * block + p * step);
          const Doubles far = splat(infinity<double>);
          Doubles keys = rows < none ? sums[p] : far;
          SHOAL_KEEP_LOOP
          for (int r = 0; r < move.removals; ++r)
            keys = rows == double(move.removed[r]) ? far : keys;
          offer(keys, rows);
        }
      }
    });
  }

  /// Gives the nearest at the first call, and the second nearest at the next.
  template <class Row>
  KOKKOS_FORCEINLINE_FUNCTION void take(double& key, Row& row) {
    key = join_elements<double>(keys_[0], Lesser{});
    const double lowest =
        join_elements<double>(keys_[0] == key ? rows_[0] : splat(double{none}), Lesser{});
    row = static_cast<Row>(lowest);
    keys_[0] = rows_[0] == lowest ? keys_[1] : keys_[0];
    rows_[0] = rows_[0] == lowest ? rows_[1] : rows_[0];
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void offer(Doubles keys, Doubles rows) {
    rows_[1] = keys < keys_[0] ? rows_[0] : (keys < keys_[1] ? rows : rows_[1]);
    keys_[1] = keys < keys_[0] ? keys_[0] : Lesser{}(keys, keys_[1]);
    rows_[0] = keys < keys_[0] ? rows : rows_[0];
    keys_[0] = Lesser{}(keys, keys_[0]);
  }

  Doubles keys_[2] = {splat(infinity<double>), splat(infinity<double>)};
  Doubles rows_[2] = {splat(double{none}), splat(double{none})};
};

}  // namespace shoal::detail::climb::inline SHOAL_ABI
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
