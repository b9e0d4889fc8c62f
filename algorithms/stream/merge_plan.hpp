#pragma once

#include <shoal/detail/solo_team.hpp>

#include "partners.hpp"

namespace shoal::detail {

/// How many micro-clusters may stay.
struct Quota {
  int cap;     ///< above this many, the cheapest are merged
  int goal;    ///< down to no fewer than this
  int spared;  ///< how many cheap clusters stay because they are growing fast
};

/// One round of merges. A cluster either moves into its partner or stays, and a partner that is
/// moved into stays, so merges neither race nor chain.
struct MergePlan {
  struct Outcome {
    std::int64_t count;    ///< clusters that stay
    std::int64_t stale;    ///< those of them that need a new partner
    std::int64_t blocked;  ///< adjacent pairs that must wait for another round
    double pooled_variance;
  };

  /// By cluster.
  int* into;         ///< where it moves, or -1
  int* slot;         ///< its index afterwards, or -1 if it moves or is empty
  int* first_mover;  ///< the range in which those that move into it lie, with first negated
  int* last_mover;
  int* cost_key;
  int* rate_key;
  std::int64_t* urgency;   ///< zero unless it is chosen to move
  std::int64_t* incoming;  ///< the greatest urgency among those chosen to move into it

  double* pooled_variance;  ///< the outcome's, on the device
};

/// Fills the plan, rewrites the partners as indices after the merges, and lists the stale ones.
void plan_merges(const ExecutionSpace& exec, const ClusterStorage& storage,
                 const PartnerTable& table, Quota quota, std::int64_t now, const MergePlan& plan,
                 MergePlan::Outcome* outcome);

}  // namespace shoal::detail
