#pragma once

#include <shoal/detail/solo_team.hpp>

#include "decision_graph.hpp"

namespace shoal::detail {

/// Clusters as trees of points. In a flat forest each point's parent is its root. Between kernels
/// it is flat, and each root is a centre: the densest point of its cluster.
struct Forest {
  int count;
  int* parent;
  int* spare;

  [[nodiscard]] KOKKOS_FUNCTION bool is_centre(int i) const { return parent[i] == i; }

  /// Points each point to its root, by pointer jumping.
  KOKKOS_FUNCTION void flatten(const SoloTeam& team) const {
    for (int moved = 1; moved > 0;) {
      moved = team.sum<int>(count, [&](int i) {
        spare[i] = parent[parent[i]];
        return spare[i] != parent[i] ? 1 : 0;
      });
      team.each(count, [&](int i) { parent[i] = spare[i]; });
    }
  }

  /// Starts a cluster at each point that `chosen` picks, and at the densest. Every other point
  /// follows its nearest denser point.
  template <class Chosen>
  KOKKOS_FUNCTION void grow(const SoloTeam& team, const DecisionGraph& graph,
                            const Chosen& chosen) const {
    team.each(count,
              [&](int i) { parent[i] = graph.denser[i] < 0 || chosen(i) ? i : graph.denser[i]; });
    flatten(team);
  }
};

}  // namespace shoal::detail
