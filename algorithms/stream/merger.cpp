#include "merger.hpp"

namespace shoal::detail {
namespace {

/// Joins entry `source` of `from` into entry `target` of `to`.
KOKKOS_FUNCTION void join(const Worker& worker, const Clusters& from, int source,
                          const Clusters& to, int target, ClusterHeader& header) {
  const ClusterHeader& other = from.header[source];
  if (other.arrivals.count == 0) return;
  const MomentUpdate weights(header.weight(), other.weight());
  Pack<double> squares{};
  struct MomentPair {
    MomentPack own;
    MomentPack other;
  };
  for_packs<4>(
      worker, to.centroid.dims,
      [&](int k) {
        return MomentPair{to.moments(target, k), from.moments(source, k)};
      },
      [&](int k, MomentPair both) {
        weights.join(both.own.mean, both.own.m2, both.other.mean, both.other.m2);
        to.set_moments(target, k, both.own);
        squares += both.own.m2;
      });
  worker.each(to.classes, [&](int c) { to.classes_of(target)[c] += from.classes_of(source)[c]; });
  header.squares = worker.sum<double>(squares);
  header.arrivals.join(other.arrivals);
}

/// Copies cluster i, and joins to it those that move into it. `offset` is 0 for the clusters' whole
/// statistics, or Clusters::recent for their recent rows.
KOKKOS_FUNCTION ClusterHeader gather(const Worker& worker, const MergePlan& plan,
                                     const Clusters& from, const Clusters& to, int i, int offset) {
  const int source = i + offset;
  const int target = plan.slot[i] + offset;
  ClusterHeader header = from.header[source];
  for_packs(
      worker, to.centroid.dims, [&](int k) { return from.moments(source, k); },
      [&](int k, MomentPack moments) { to.set_moments(target, k, moments); });
  worker.each(to.classes, [&](int c) { to.classes_of(target)[c] = from.classes_of(source)[c]; });
  const bool has_marks = offset == 0 && from.recent != 0;
  const int marks = has_marks ? Mark::slots : 0;
  worker.each(marks, [&](int slot) { to.marks_of(target)[slot] = from.marks_of(source)[slot]; });

  // After each join, the lanes search in parallel for the next cluster that moves into i.
  const int last = plan.last_mover[i];
  for (int mover = -plan.first_mover[i]; mover <= last;) {
    join(worker, from, mover + offset, to, target, header);
    worker.each(marks, [&](int slot) { to.marks_of(target)[slot] += from.marks_of(mover)[slot]; });
    int next = mover + 1 + worker.lane();
    while (next < last && plan.into[next] != i) next += Worker::lanes;
    const bool found = next <= last && plan.into[next] == i;
    mover = worker.min<int>(splat(found ? next : last + 1));
  }
  if (worker.leads()) to.header[target] = header;
  return header;
}

/// Copies the clusters that stay, in order, and moves the heirs along with them.
void apply(const ExecutionSpace& exec, const MergePlan& plan, const Clusters& from, int count,
           const Clusters& to, double factor, std::span<int> heirs) {
  int* const heir = heirs.data();
  const auto tracked = static_cast<int>(heirs.size());
  for_each_worker(
      "shoal::stream::merge", exec, std::max(count, tracked),
      KOKKOS_LAMBDA(const Worker& worker, int i) {
        if (i < tracked && worker.leads() && heir[i] >= 0) {
          heir[i] = plan.slot[plan.into[heir[i]] < 0 ? heir[i] : plan.into[heir[i]]];
        }
        if (i >= count || plan.slot[i] < 0) return;
        const ClusterHeader header = gather(worker, plan, from, to, i, 0);
        if (worker.leads())
          to.reach[plan.slot[i]] = Boundary{factor, *plan.pooled_variance}.squared(header);
        if (to.recent != 0) gather(worker, plan, from, to, i, to.recent);
      });
}

}  // namespace

Merger::Merger(const ExecutionSpace& exec, const ClusterStorage& like, double merging_factor)
    : exec_(exec),
      partners_(exec, like.capacity(), like.dims(), merging_factor),
      spare_(exec, like.capacity(), like.dims(), like.view().recent != 0),
      plan_indices_(allocate<Matrix<int>>(exec, "shoal::stream::plan", 6, like.capacity())),
      plan_priorities_(
          allocate<Matrix<std::int64_t>>(exec, "shoal::stream::urgency", 2, like.capacity())),
      pooled_variance_(allocate<Vector<double>>(exec, "shoal::stream::pooled_variance", 1)),
      mailbox_("shoal::stream::merged") {}

MergePlan Merger::plan() const {
  return {row_of(plan_indices_, 0),    row_of(plan_indices_, 1),    row_of(plan_indices_, 2),
          row_of(plan_indices_, 3),    row_of(plan_indices_, 4),    row_of(plan_indices_, 5),
          row_of(plan_priorities_, 0), row_of(plan_priorities_, 1), pooled_variance_.data()};
}

void Merger::merge(ClusterStorage& storage, MergeQuota quota, std::int64_t now, Boundary& boundary,
                   std::span<int> heirs) {
  constexpr int rounds_for_adjacent = 8;
  spare_.reserve_classes(storage.classes());
  for (int round = 1;; ++round) {
    partners_.update(storage);
    plan_merges(exec_, storage, partners_.table(), quota, now, plan(), mailbox_.expect());
    apply(exec_, plan(), storage.view(), storage.count(), spare_.view(), boundary.factor, heirs);
    const MergePlan::Outcome outcome = mailbox_.receive(exec_);

    boundary.pooled_variance = outcome.pooled_variance;
    std::swap(storage, spare_);
    storage.set_count(static_cast<int>(outcome.count));
    partners_.merged(storage.count(), static_cast<int>(outcome.stale));

    const bool adjacent_remain = outcome.blocked > 0 && round < rounds_for_adjacent;
    if (outcome.count <= quota.cap && !adjacent_remain) return;
  }
}

}  // namespace shoal::detail
