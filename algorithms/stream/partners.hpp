#pragma once

// Finds the candidates for merging, from which a MergePlan chooses. Equation numbers refer to the
// PaStream paper.

#include <shoal/detail/panel.hpp>

#include "districts.hpp"

namespace shoal::detail {

/// Returns the cost of merging two micro-clusters. It is at most zero if they are adjacent by eq.
/// 9, d <= t (Ri + Rj), where t is the merging factor. Otherwise it is the sum of squares that the
/// merge adds (Ward's cost).
template <class P>
KOKKOS_FORCEINLINE_FUNCTION P merge_cost(P squared_distance, double weight, P other_weight,
                                         double margin, P other_margin) {
  const P gap = squared_distance - (margin + other_margin) * (margin + other_margin);
  return gap <= 0 ? gap : squared_distance * (weight * other_weight / (weight + other_weight));
}

/// Holds what a merge plan needs to know of each micro-cluster, besides its header.
struct PartnerTable {
  double* weight;
  double* margin;  ///< t R, with the radius of eq. 6: the mean of the deviations by dimension
  double* squared_distance;  ///< to the partner
  int* stale;                ///< the clusters whose partner must be searched for
};

/// Keeps for each micro-cluster its partner: the heavier cluster that it is cheapest to merge
/// into. This stands in for the paper's distance matrix. Only a cluster that is new, or that a
/// merge left without a partner, is searched again.
class Partners {
 public:
  Partners(const ExecutionSpace& exec, int capacity, int dims, double merging_factor);

  [[nodiscard]] PartnerTable table() const;

  /// Brings the table up to date.
  void update(const ClusterStorage& storage) const;

  /// Records the result of a merge: `count` clusters remain, and the first `stale` entries of the
  /// table's list lack a partner.
  void merged(int count, int stale);
  /// Makes the next update search for the partner of every cluster.
  void forget() { merged(0, 0); }

  /// Returns how many clusters the last merge left. Those from this index on are new.
  [[nodiscard]] int seen() const { return seen_; }
  void load(const MergeState& state);

 private:
  ExecutionSpace exec_;
  double merging_factor_;
  int seen_ = 0;
  int stale_count_ = 0;
  PanelStorage<double> panel_;
  Vector<double> weight_;
  Vector<double> margin_;
  Matrix<double> by_column_;
  Vector<double> squared_distance_;
  Vector<int> stale_;
  Vector<std::uint64_t> choices_;
  std::unique_ptr<Districts> districts_;
};

}  // namespace shoal::detail
