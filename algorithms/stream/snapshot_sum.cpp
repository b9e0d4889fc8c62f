#include "snapshot_sum.hpp"

#include <algorithm>

namespace shoal::detail {
namespace {

/// Returns what became, by the end of `snapshot`, of a cluster that was alive at its start.
Lineage follow(const Snapshot& snapshot, std::int64_t id) {
  const auto found = std::ranges::lower_bound(snapshot.lineage, id, {}, &Lineage::id);
  return found != snapshot.lineage.end() && found->id == id ? *found : Lineage{id, id, false};
}

std::vector<Lineage> join_lineage(const Snapshot& earlier, const Snapshot& later) {
  std::vector<Lineage> lineage;
  for (const Lineage& step : earlier.lineage) {
    const Lineage end = step.expired ? step : follow(later, step.heir);
    lineage.push_back({step.id, end.heir, end.expired});
  }
  // Clusters that began within the joined snapshot are in no older one, and need no lineage.
  for (const Lineage& step : later.lineage) {
    if (step.id < earlier.first_new_id) lineage.push_back(step);
  }
  std::ranges::sort(lineage, {}, &Lineage::id);
  return lineage;
}

void drop_lightest_expired(std::size_t max_expired, Snapshot& snapshot) {
  const StreamModel& all = snapshot.clusters;
  std::vector<std::size_t> expired;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (snapshot.expired[i] != 0) expired.push_back(i);
  }
  if (expired.size() <= max_expired) return;

  std::ranges::stable_sort(expired, {}, [&](std::size_t i) { return all.weight[i]; });
  expired.resize(expired.size() - max_expired);
  std::ranges::sort(expired);
  StreamModel kept = empty_model(all.dims, all.classes, all.size() - expired.size());
  std::vector<std::uint8_t> flags;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (std::ranges::binary_search(expired, i)) {
      snapshot.missing_points += all.count[i];
    } else {
      append(kept, row_of(all, i));
      flags.push_back(snapshot.expired[i]);
    }
  }
  snapshot.clusters = std::move(kept);
  snapshot.expired = std::move(flags);
}

}  // namespace

void sum_parts(const std::vector<SnapshotPart>& parts, int dims, int classes,
               std::size_t max_expired, Snapshot& snapshot) {
  // Sorting keys is much faster than sorting parts.
  std::vector<std::pair<std::int64_t, std::size_t>> order;
  order.reserve(parts.size());
  for (const SnapshotPart& part : parts) order.emplace_back(part.row.id, order.size());
  std::ranges::stable_sort(order);
  std::size_t size = 0;
  for (std::size_t n = 0; n < order.size(); ++n) {
    size += n == 0 || order[n].first != order[n - 1].first ? 1 : 0;
  }

  snapshot.clusters = empty_model(dims, classes, size);
  snapshot.expired.clear();
  StreamModel& model = snapshot.clusters;
  for (const auto& [id, index] : order) {
    const SnapshotPart& part = parts[index];
    if (model.size() > 0 && model.id.back() == id) {
      join_to_last(model, part.row);
    } else {
      append(model, part.row);
      snapshot.expired.push_back(part.expired ? 1 : 0);
    }
  }
  drop_lightest_expired(max_expired, snapshot);
}

Snapshot join(const Snapshot& earlier, const Snapshot& later, std::size_t max_expired) {
  std::vector<SnapshotPart> parts;
  parts.reserve(earlier.clusters.size() + later.clusters.size());
  for (std::size_t i = 0; i < later.clusters.size(); ++i) {
    parts.push_back({row_of(later.clusters, i), later.expired[i] != 0});
  }
  for (std::size_t i = 0; i < earlier.clusters.size(); ++i) {
    SnapshotPart part{row_of(earlier.clusters, i), earlier.expired[i] != 0};
    if (!part.expired) {
      const Lineage end = follow(later, part.row.id);
      part.row.id = end.heir;
      part.expired = end.expired;
    }
    parts.push_back(part);
  }

  Snapshot joined{.first_row = earlier.first_row,
                  .first_new_id = earlier.first_new_id,
                  .end = later.end,
                  .lineage = join_lineage(earlier, later),
                  .missing_points = earlier.missing_points + later.missing_points};
  sum_parts(parts, std::max(earlier.clusters.dims, later.clusters.dims),
            std::max(earlier.clusters.classes, later.clusters.classes), max_expired, joined);
  return joined;
}

}  // namespace shoal::detail
