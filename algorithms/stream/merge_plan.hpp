#pragma once

// Decides which micro-clusters merge in one round. The Merger then carries out the plan.

#include <shoal/detail/solo_team.hpp>

#include "partners.hpp"

namespace shoal::detail {

/// Limits the number of micro-clusters that remain after merging.
struct MergeQuota {
  int cap;     ///< the most that may remain
  int goal;    ///< how many a round leaves at least, once there are more than `cap`
  int spared;  ///< how many cheap clusters stay because they are growing fast
};

/// The plan for one round of merges. A cluster either moves into its partner or stays. A cluster
/// that others move into always stays, so merges neither race nor form chains.
struct MergePlan {
  struct Outcome {
    std::int64_t count;    ///< clusters that stay
    std::int64_t stale;    ///< those of them that need a new partner
    std::int64_t blocked;  ///< adjacent pairs that must wait for another round
    double pooled_variance;
  };

  /// Each of these arrays has an entry for every cluster.
  int* into;         ///< where it moves, or -1
  int* slot;         ///< its index afterwards, or -1 if it moves or is empty
  int* first_mover;  ///< minus the lowest index of those that move into it
  int* last_mover;   ///< the highest such index, or -1
  int* cost_key;  ///< a sort key for the cost of its merge; zero if it is adjacent to its partner
  int* rate_key;  ///< a sort key for that cost divided by its age
  std::int64_t* priority;  ///< zero unless it is chosen to move
  std::int64_t* incoming;  ///< the greatest priority among those chosen to move into it

  double* pooled_variance;  ///< the outcome's, on the device
};

/// Fills the plan, and rewrites the partners as indices after the merges. It lists the stale
/// clusters, which are those that need a new partner, in the table.
void plan_merges(const ExecutionSpace& exec, const ClusterStorage& storage,
                 const PartnerTable& table, MergeQuota quota, std::int64_t now,
                 const MergePlan& plan, MergePlan::Outcome* outcome);

}  // namespace shoal::detail
