#pragma once

// These types describe the current solution and its neighbours to the kernels.
//
// Kernels know a representative by its *mark*, which encodes its index in the solution. Marks are
// in the order of the rows, so they break ties as rows do, but they fit an int and tell where a
// region's record is. A move changes them, unlike the ids of tiling.hpp.
//
// A region's *record* is an array of integers: its size, and then the sums of a fitness's
// statistics.

#include <shoal/detail/clever/search.hpp>
#include <shoal/detail/clever/tiling.hpp>

namespace shoal::detail::climb {

/// Below the mark of each representative, this many marks are free for those that a move adds.
inline constexpr int mark_gap = CleverOptions::max_neighbourhood;
inline constexpr int mark_step = 2 * mark_gap;
/// These are the marks of filler_id, of an id whose representative was removed, and of nobody_id.
inline constexpr int filler_mark = -1;
inline constexpr int lost_mark = -2;
inline constexpr int nobody_mark = largest<int>;

KOKKOS_FORCEINLINE_FUNCTION int mark_of(int index) { return index * mark_step + mark_gap; }
/// Returns how many representatives of the solution come before the one with this mark.
KOKKOS_FORCEINLINE_FUNCTION int index_at(int mark) {
  return static_cast<int>(static_cast<unsigned>(mark) / mark_step);
}

/// Lists the representatives in rising order of row, with the records and rewards of their regions.
struct Solution {
  int size;
  int dims;
  /// For each block of representatives, this has a block of each coordinate and then one of their
  /// marks.
  double* panel;
  std::int64_t* rows;
  int* ids;
  int* marks;             ///< indexed by id
  std::int64_t* records;  ///< in the form that Sums reads
  double* rewards;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double* column(int index) const {
    return panel + std::int64_t{index / block} * (dims + 1) * block + index % block;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int id_of(int mark) const {
    return mark == nobody_mark ? int{nobody_id} : ids[index_at(mark)];
  }
};

/// Looks up the region of each of this rank's objects, and its key to that region's representative.
struct Ownership {
  const int* positions;  ///< by object: its position in the tiles
  const int* ids;        ///< by position: the id of the nearest representative
  const double* keys;    ///< by position: the key to that representative

  [[nodiscard]] KOKKOS_FUNCTION int region(const Solution& solution, int object) const {
    return index_at(solution.marks[ids[positions[object]]]);
  }
  [[nodiscard]] KOKKOS_FUNCTION double key(int object) const { return keys[positions[object]]; }
};

inline Ownership ownership_of(const Tiles& tiles) {
  return {tiles.positions, tiles.owners[0], tiles.keys[0]};
}

/// Describes a Move by marks instead of rows. Both lists are in rising order.
struct Edit {
  int removals = 0;
  int additions = 0;
  int removed[CleverOptions::max_neighbourhood] = {};
  int removed_ids[CleverOptions::max_neighbourhood] = {};
  int added[CleverOptions::max_neighbourhood] = {};
};

/// Holds neighbours that are scored together. Each has a *column*, with a record, for every region
/// of the current solution, and then one for each representative that it adds.
struct Batch {
  int count;
  int neighbourhood;  ///< the most removals, or additions, of one move
  int dims;
  int columns;
  int width;  ///< the words of a record
  /// A *fresh* batch has one neighbour, the current solution itself, whose records are still to be
  /// made.
  bool fresh;
  Move* moves;
  Edit* edits;
  double* points;  ///< the coordinates of the added representatives
  /// These are the same coordinates with the neighbours side by side, for loading in packs. Those
  /// of unused additions are infinite.
  double* sites;
  std::int64_t* removed_ids;  ///< with the neighbours side by side; -1 if unused
  int site_stride;
  /// These first take the changes to each region, and then the neighbours' own records. The record
  /// of an unchanged region may stay zero.
  std::int64_t* records;
  double* rewards;  ///< in the order of the neighbour's representatives
  double* fitness;
  int* term_out_of_bounds;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double* point(int neighbour, int addition) const {
    return points + (std::int64_t{neighbour} * neighbourhood + addition) * dims;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double* site(int addition, int k) const {
    return sites + (std::int64_t{addition} * dims + k) * site_stride;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t* record(int neighbour, int column) const {
    return records + (std::int64_t{neighbour} * columns + column) * width;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double* rewards_of(int neighbour) const {
    return rewards + std::int64_t{neighbour} * columns;
  }
  /// Returns the column for a mark of the current solution, or for one that an edit adds.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int column_of(int mark) const {
    return (mark & mark_gap) != 0 ? index_at(mark)
                                  : columns - neighbourhood + (mark & (mark_gap - 1));
  }
};

/// Numbers the regions that result when an edit is applied to a solution of `regions` regions.
struct Neighbour {
  int regions;
  const Edit& edit;

  [[nodiscard]] KOKKOS_FUNCTION int columns() const { return regions + edit.additions; }
  [[nodiscard]] KOKKOS_FUNCTION int size() const { return columns() - edit.removals; }

  /// Returns a column's index among the neighbour's representatives, or -1 if it is removed.
  [[nodiscard]] KOKKOS_FUNCTION int index_of(int column) const {
    const int mark = column < regions ? mark_of(column) : edit.added[column - regions];
    int index = index_at(mark);
    for (int r = 0; r < edit.removals; ++r) {
      if (edit.removed[r] == mark) return -1;
      index -= int{edit.removed[r] < mark};
    }
    for (int a = 0; a < edit.additions; ++a) index += int{edit.added[a] < mark};
    return index;
  }
};

/// An empty region gets this reward, which rules its solution out.
inline constexpr double ruled_out = -infinity<double>;

/// Returns the reward if it is finite, and otherwise NaN, so that it cannot be taken for ruled_out.
KOKKOS_INLINE_FUNCTION double checked_reward(double reward) {
  return reward + 0 * Kokkos::abs(reward);
}

/// A region that is too small earns nothing, but still bears a loss.
KOKKOS_INLINE_FUNCTION double earned(double reward, std::int64_t objects, int min_size) {
  return objects < min_size && reward > 0 ? 0 : reward;
}

/// Adds the rewards in the order of their representatives, so that a solution's fitness does not
/// depend on the moves that led to it.
KOKKOS_INLINE_FUNCTION double total_reward(const double* rewards, int count) {
  double total = 0;
  for (int i = 0; i < count; ++i) total += rewards[i];
  return total;
}

}  // namespace shoal::detail::climb
