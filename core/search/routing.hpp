#pragma once

// *Routing* sends a point to the cell of its nearest pivot. It places the centres in cells, and it
// starts the pruned search of each row.

#include "cells.hpp"
#include "exact_choice.hpp"

namespace shoal::detail::inline SHOAL_ABI {

/// This job finds a point's nearest pivot.
template <class T>
struct Routing : SquaredDifferences<float> {
  ShiftedRows<T> shifted;
  CellTable table;
  bool skips_vacant;  ///< whether to pass over pivots whose cells have no centre

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Pack<float> origin(int column) const {
    return skips_vacant ? load<float>(table.vacancy + column) : Pack<float>{};
  }
  KOKKOS_FORCEINLINE_FUNCTION static void fold(Least<float>& state, int column,
                                               Pack<float> squared) {
    state.offer(column, squared);
  }

  /// Calls found(r, pivot, squared distance) on one lane for each of a tile's rows. A row beyond
  /// the range of a float gets pivot 0 and an infinite distance.
  template <int Rows, class Staged, class Found>
  KOKKOS_FORCEINLINE_FUNCTION void route(const Worker& worker, Staged& tile, int size,
                                         const Found& found) const {
    Least<float> states[Rows];
    tile.sweep(*this, table.pivots, 0, table.cells, states);
    float squared[Rows];
    int pivot[Rows];
    least_by_row(worker, squared, [&](int r) { return states[r].value; });
    least_by_row(worker, pivot, [&](int r) {
      return states[r].value == squared[r] ? states[r].column : splat(largest<int>);
    });
    const auto own_squared = ByRow<float, Rows>::of(worker, squared);
    const auto own_pivot = ByRow<int, Rows>::of(worker, pivot);
    SHOAL_UNROLL
    for (int h = 0; h < own_pivot.held; ++h) {
      if (own_pivot.row(worker, h) >= size || !own_pivot.is_first_lane(worker)) break;
      found(own_pivot.row(worker, h), own_squared[h] < infinity<float> ? own_pivot[h] : 0,
            own_squared[h]);
    }
  }
};

}  // namespace shoal::detail::inline SHOAL_ABI
