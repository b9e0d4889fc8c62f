#include "merger.hpp"

namespace shoal::detail {
namespace {

/// Joins cluster `source` of `from` into cluster `target` of `to`, by Chan's formulas.
KOKKOS_FUNCTION void join(const Worker& worker, const Clusters& from, int source,
                          const Clusters& to, int target, ClusterHeader& header) {
  const ClusterHeader& other = from.header[source];
  const double share = other.weight() / (header.weight() + other.weight());
  const double cross = header.weight() * share;
  double* const centroid = to.centroid.row(target);
  double* const m2 = to.m2.row(target);
  Pack<double> squares{};
  for_packs(worker, to.centroid.dims, [&](int k) {
    const Pack<double> own = load<double>(centroid + k);
    const Pack<double> step = load<double>(from.centroid.row(source) + k) - own;
    const Pack<double> next =
        load<double>(m2 + k) + load<double>(from.m2.row(source) + k) + step * step * cross;
    store(centroid + k, own + step * share);
    store(m2 + k, next);
    squares += next;
  });
  worker.each(to.classes, [&](int c) { to.classes_of(target)[c] += from.classes_of(source)[c]; });
  header.squares = worker.sum<double>(squares);
  header.arrivals.join(other.arrivals);
}

/// Copies the clusters that stay, in order, each joined with those that move into it.
void apply(const ExecutionSpace& exec, const MergePlan& plan, const Clusters& from, int count,
           const Clusters& to, Boundary boundary) {
  for_each_worker(
      "shoal::stream::merge", exec, count, KOKKOS_LAMBDA(const Worker& worker, int i) {
        const int slot = plan.slot[i];
        if (slot < 0) return;
        ClusterHeader header = from.header[i];
        for_packs(worker, to.centroid.dims, [&](int k) {
          store(to.centroid.row(slot) + k, load<double>(from.centroid.row(i) + k));
          store(to.m2.row(slot) + k, load<double>(from.m2.row(i) + k));
        });
        worker.each(to.classes, [&](int c) { to.classes_of(slot)[c] = from.classes_of(i)[c]; });

        // The lanes look for the next mover side by side.
        const int last = plan.last_mover[i];
        for (int mover = -plan.first_mover[i]; mover <= last;) {
          join(worker, from, mover, to, slot, header);
          int next = mover + 1 + worker.lane();
          while (next < last && plan.into[next] != i) next += Worker::lanes;
          const bool found = next <= last && plan.into[next] == i;
          mover = worker.min<int>(splat(found ? next : last + 1));
        }
        if (worker.leads()) {
          to.header[slot] = header;
          to.reach[slot] = boundary.squared(header);
        }
      });
}

}  // namespace

Merger::Merger(const ExecutionSpace& exec, int capacity, int dims, double merging_factor)
    : exec_(exec),
      partners_(exec, capacity, dims, merging_factor),
      spare_(exec, capacity, dims),
      plan_indices_(allocate<Matrix<int>>(exec, "shoal::stream::plan", 6, capacity)),
      plan_urgencies_(allocate<Matrix<std::int64_t>>(exec, "shoal::stream::urgency", 2, capacity)),
      mailbox_("shoal::stream::merged") {}

MergePlan Merger::plan() const {
  const auto row = [](const auto& matrix, std::size_t i) {
    return matrix.data() + i * matrix.extent(1);
  };
  return {row(plan_indices_, 0),   row(plan_indices_, 1),  row(plan_indices_, 2),
          row(plan_indices_, 3),   row(plan_indices_, 4),  row(plan_indices_, 5),
          row(plan_urgencies_, 0), row(plan_urgencies_, 1)};
}

void Merger::merge(ClusterStorage& storage, Quota quota, std::int64_t now, Boundary& boundary) {
  constexpr int rounds_for_adjacent = 8;
  spare_.reserve_classes(storage.classes());
  for (int round = 1;; ++round) {
    partners_.update(storage);
    plan_merges(exec_, storage, partners_.table(), quota, now, plan(), mailbox_.slot());
    const MergePlan::Outcome outcome = mailbox_.await(exec_);

    boundary.pooled_variance = outcome.pooled_variance;
    apply(exec_, plan(), storage.view(), storage.count(), spare_.view(), boundary);
    std::swap(storage, spare_);
    storage.set_count(outcome.count);
    partners_.merged(outcome.count, outcome.stale);

    const bool adjacent_remain = outcome.blocked > 0 && round < rounds_for_adjacent;
    if (outcome.count <= quota.cap && !adjacent_remain) return;
  }
}

}  // namespace shoal::detail
