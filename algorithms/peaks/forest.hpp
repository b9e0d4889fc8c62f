#pragma once

#include "counters.hpp"

namespace shoal::detail {

/// Clusters as trees of points. Each point's parent is its root. Between the steps of density
/// peaks, each root is a centre: the densest point of its cluster. To change the trees, one sweep
/// names each point's new parent in `spare`, and the next attaches every point.
struct Forest {
  int count;
  int* parent;
  int* spare;

  [[nodiscard]] KOKKOS_FUNCTION bool is_centre(int i) const { return parent[i] == i; }

  /// Follows `spare` to the root, and halves the path for others. Whichever value of an entry a
  /// thread sees is an ancestor, so its loads may come from a cache.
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

/// Attaches every point.
void flatten(const ExecutionSpace& exec, const Forest& forest);

/// Empties the list that Counters::append() adds to.
void clear_list(const ExecutionSpace& exec, Counters* counters);

/// Lists the centres in `spare`, in no fixed order, and returns their number.
int list_centres(const ExecutionSpace& exec, const Forest& forest, Counters* counters);

}  // namespace shoal::detail
