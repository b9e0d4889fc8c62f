#pragma once

// Kernels know a representative by its *mark*. Marks are in the order of the rows, so they break
// ties as rows do, but they fit an int and tell where a region's record is. A move changes them.

#include <shoal/detail/clever/search.hpp>
#include <shoal/detail/clever/tiling.hpp>

namespace shoal::detail::climb {

/// Below the mark of each representative, there is room for all that a move adds.
inline constexpr int mark_gap = CleverOptions::max_neighbourhood;
inline constexpr int mark_step = 2 * mark_gap;
/// The marks of filler_slot, of a slot whose representative is gone, and of nobody_slot.
inline constexpr int filler_mark = -1;
inline constexpr int lost_mark = -2;
inline constexpr int nobody_mark = largest<int>;

KOKKOS_FORCEINLINE_FUNCTION int mark_of(int index) { return index * mark_step + mark_gap; }
/// How many representatives of the solution come before the one with this mark.
KOKKOS_FORCEINLINE_FUNCTION int index_at(int mark) {
  return static_cast<int>(static_cast<unsigned>(mark) / mark_step);
}

/// Representatives in rising order of row, and their regions.
struct Solution {
  int size;
  int dims;
  /// For each block of representatives, a block of each coordinate and then one of their marks.
  double* panel;
  std::int64_t* rows;
  int* slots;
  int* marks;             ///< by slot
  std::int64_t* records;  ///< as Sums reads them
  double* rewards;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double* column(int index) const {
    return panel + std::int64_t{index / block} * (dims + 1) * block + index % block;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int slot_of(int mark) const {
    return mark == nobody_mark ? int{nobody_slot} : slots[index_at(mark)];
  }
};

/// The region of each of this rank's objects, and its key to the representative.
struct Ownership {
  const int* positions;  ///< by object
  const int* slots;
  const double* keys;

  [[nodiscard]] KOKKOS_FUNCTION int region(const Solution& solution, int object) const {
    return index_at(solution.marks[slots[positions[object]]]);
  }
  [[nodiscard]] KOKKOS_FUNCTION double key(int object) const { return keys[positions[object]]; }
};

inline Ownership ownership_of(const Tiles& tiles) {
  return {tiles.positions, tiles.owners[0], tiles.keys[0]};
}

/// A Move in marks, both lists rising.
struct Edit {
  int removals = 0;
  int additions = 0;
  int removed[CleverOptions::max_neighbourhood] = {};
  int removed_slots[CleverOptions::max_neighbourhood] = {};
  int added[CleverOptions::max_neighbourhood] = {};
};

/// Neighbours that are scored together. Each has a *column* for every region of the current
/// solution, and then one for each representative that it adds.
struct Batch {
  int count;
  int neighbourhood;
  int dims;
  int columns;
  int width;  ///< of a record
  /// Whether its one neighbour is the current solution itself, whose records are still to be made.
  bool fresh;
  Move* moves;
  Edit* edits;
  double* points;  ///< the coordinates of what is added
  /// The same with the neighbours side by side. Unused ones are infinite.
  double* sites;
  std::int64_t* removed_slots;  ///< side by side as well, or -1
  int site_stride;
  /// First the changes, and then the neighbours' own. That of an unchanged region may stay zero.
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
  /// For a mark of the current solution, or of an edit to it.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int column_of(int mark) const {
    return (mark & mark_gap) != 0 ? index_at(mark)
                                  : columns - neighbourhood + (mark & (mark_gap - 1));
  }
};

/// A solution of so many regions, after an edit.
struct Neighbour {
  int regions;
  const Edit& edit;

  [[nodiscard]] KOKKOS_FUNCTION int columns() const { return regions + edit.additions; }
  [[nodiscard]] KOKKOS_FUNCTION int size() const { return columns() - edit.removals; }

  /// Among the neighbour's representatives, or -1 for one that is removed.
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
