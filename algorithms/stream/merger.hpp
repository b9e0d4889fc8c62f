#pragma once

#include <span>

#include "merge_plan.hpp"

namespace shoal::detail {

/// Merges adjacent micro-clusters, keeps their number within a cap, and drops the empty ones.
class Merger {
 public:
  Merger(const ExecutionSpace& exec, const ClusterStorage& like, double merging_factor);

  /// Runs rounds until the quota is met, and waits for the device in each. The clusters end up in
  /// other memory, and their reach follows the boundary's new pooled variance. `heirs` holds
  /// cluster indices on the device; each is updated to the cluster that now holds those rows.
  void merge(ClusterStorage& storage, MergeQuota quota, std::int64_t now, Boundary& boundary,
             std::span<int> heirs = {});

  [[nodiscard]] Partners& partners() { return partners_; }
  [[nodiscard]] const Partners& partners() const { return partners_; }

 private:
  [[nodiscard]] MergePlan plan() const;

  ExecutionSpace exec_;
  Partners partners_;
  ClusterStorage spare_;
  Matrix<int> plan_indices_;
  Matrix<std::int64_t> plan_priorities_;
  Vector<double> pooled_variance_;
  Mailbox<MergePlan::Outcome> mailbox_;
};

}  // namespace shoal::detail
