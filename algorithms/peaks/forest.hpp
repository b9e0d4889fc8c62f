#pragma once

#include "counters.hpp"

namespace shoal::detail {

/// Represents clusters as trees of points, kept flat so that each point's parent is its root.
/// Between the stages of density peaks, each root is a centre: the densest point of its cluster. To
/// change the trees, one kernel writes each point's new parent to `spare`, and the next attaches
/// every point.
struct Forest {
  int count;
  int* parent;
  int* spare;

  [[nodiscard]] KOKKOS_FUNCTION bool is_centre(int i) const { return parent[i] == i; }

  /// Follows `spare` to the root, and halves the path for other threads. Every value that an entry
  /// ever holds is an ancestor, so a stale value from a cache does no harm.
  KOKKOS_FUNCTION void attach(int i) const {
    int at = i;
    for (int up = spare[at]; up != at; up = spare[at]) {
      const int further = spare[up];
      if (further != up) spare[at] = further;
      at = further;
    }
    parent[i] = at;
  }
};

/// Attaches every point directly to its root.
void flatten(const ExecutionSpace& exec, const Forest& forest);

/// Empties the list that Counters::append() adds to.
void clear_list(const ExecutionSpace& exec, Counters* counters);

/// Lists the centres in `spare`, in no fixed order, and returns their number.
int list_centres(const ExecutionSpace& exec, const Forest& forest, Counters* counters);

}  // namespace shoal::detail
