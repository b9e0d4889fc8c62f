#pragma once

#include <shoal/detail/clever/search.hpp>
#include <shoal/detail/clever/tiling.hpp>

namespace shoal::detail::climb {

/// How many of `count` rising rows are below `row`.
KOKKOS_FORCEINLINE_FUNCTION int count_below(const int* rows, int count, int row) {
  int below = 0;
  for (; count > 1; count -= count / 2) below += rows[below + count / 2 - 1] < row ? count / 2 : 0;
  return below + int{count == 1 && rows[below] < row};
}

KOKKOS_FORCEINLINE_FUNCTION bool contains(const int* rows, int count, int row) {
  bool found = false;
  for (int i = 0; i < count; ++i) found = found || rows[i] == row;
  return found;
}

/// Representatives in rising order of row, and their regions.
struct Solution {
  int size;
  int dims;
  int* rows;
  /// For each block of representatives, a block of each coordinate and then one of their rows.
  double* panel;
  std::int64_t* records;  ///< as Sums reads them
  double* rewards;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double* column(int index) const {
    return panel + std::int64_t{index / block} * (dims + 1) * block + index % block;
  }
};

/// Neighbours that are scored together. Each has a *column* for every region of the current
/// solution, and then one for each representative that it adds.
struct Batch {
  int count;
  int neighbourhood;
  int columns;
  int width;  ///< of a record
  /// Whether its one neighbour is the current solution itself, whose records are still to be made.
  bool fresh;
  Move* moves;
  /// The coordinates of what is removed, and then of what is added. Unused ones are infinite.
  double* sites;
  int site_stride;
  std::int64_t* records;  ///< first the changes, and then the neighbours' own
  double* rewards;        ///< in the order of the neighbour's representatives
  double* fitness;
  int* term_out_of_bounds;
  std::int64_t* removed_bits;  ///< the owner_bit() of each site that is removed, or 0
  int* column_by_row;          ///< set only for the current representatives

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double* site(int number, int k, int dims) const {
    return sites + (std::int64_t{number} * dims + k) * site_stride;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t* record(int neighbour, int column) const {
    return records + (std::int64_t{neighbour} * columns + column) * width;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double* rewards_of(int neighbour) const {
    return rewards + std::int64_t{neighbour} * columns;
  }
};

/// The current solution after a move.
struct Neighbour {
  const Solution& current;
  const Move& move;

  [[nodiscard]] KOKKOS_FUNCTION int columns() const { return current.size + move.additions; }
  [[nodiscard]] KOKKOS_FUNCTION int size() const { return columns() - move.removals; }

  [[nodiscard]] KOKKOS_FUNCTION int row_of(int column) const {
    return column < current.size ? current.rows[column] : move.added[column - current.size];
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int column_of(int row, const Batch& batch) const {
    SHOAL_KEEP_LOOP
    for (int a = 0; a < move.additions; ++a) {
      if (move.added[a] == row) return current.size + a;
    }
    return batch.column_by_row[row];
  }
  /// Among the neighbour's representatives, or -1 for one that is removed.
  [[nodiscard]] KOKKOS_FUNCTION int index_of(int column) const {
    const int row = row_of(column);
    int index = column < current.size ? column : count_below(current.rows, current.size, row);
    for (int r = 0; r < move.removals; ++r) {
      if (move.removed[r] == row) return -1;
      index -= int{move.removed[r] < row};
    }
    for (int a = 0; a < move.additions; ++a) index += int{move.added[a] < row};
    return index;
  }
};

/// The reward of an empty region, which rules its solution out.
inline constexpr double ruled_out = -infinity<double>;

/// NaN for a reward that is not finite, to tell it from ruled_out.
KOKKOS_INLINE_FUNCTION double checked_reward(double reward) { return reward + (reward - reward); }

/// The rewards are added in the order of their representatives, so that a solution's fitness does
/// not depend on the way to it.
KOKKOS_INLINE_FUNCTION double total_reward(const double* rewards, int count) {
  double total = 0;
  for (int i = 0; i < count; ++i) total += rewards[i];
  return total;
}

}  // namespace shoal::detail::climb
