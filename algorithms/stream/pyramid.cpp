#include "pyramid.hpp"

#include <algorithm>
#include <cmath>

#include "snapshot_sum.hpp"

namespace shoal::detail {

Pyramid::Pyramid(const StreamOptions& options, Snapshots snapshots)
    : options_(options.snapshots.value()),
      max_expired_(std::max(2 * options.micro_clusters, 2048)),
      snapshots_(std::move(snapshots)) {}

void Pyramid::add(Snapshot snapshot) {
  const Cut newest = snapshot.end;
  snapshots_.push_back(std::make_shared<const Snapshot>(std::move(snapshot)));
  for (auto later = snapshots_.end() - 1; later != snapshots_.begin(); --later) {
    const auto earlier = later - 1;
    if (keeps((*earlier)->end, newest)) continue;
    *earlier = std::make_shared<const Snapshot>(join(**earlier, **later, max_expired_));
    later = snapshots_.erase(later);
  }
}

bool Pyramid::keeps(const Cut& cut, const Cut& newest) const {
  const double kept = std::pow(options_.alpha, options_.level);
  const double now = newest.last_tick * (newest.interval / cut.interval);
  // The highest order of any tick at this cut keeps it longest.
  double step = 1;
  const auto has_multiple = [&](double of) {
    return std::floor(cut.last_tick / of) * of >= std::max(cut.first_tick, 1.0);
  };
  while (has_multiple(step * options_.alpha)) step *= options_.alpha;
  return std::floor(now / step) - std::floor(cut.last_tick / step) <= kept;
}

Window Pyramid::window(const WindowOptions& options, const Snapshot& open, double origin,
                       double now) const {
  const double at = options.at.value_or(now);
  const double wanted_from = at - options.horizon.value_or(INFINITY);
  if (!std::isfinite(at) || !(options.horizon.value_or(1) > 0)) {
    throw InvalidArgument("a window needs a horizon above 0, and a finite end");
  }
  const auto cuts_where = [&](auto holds) {
    const auto end = std::ranges::partition_point(
        snapshots_, [&](const auto& snapshot) { return holds(snapshot->end); });
    return static_cast<std::size_t>(end - snapshots_.begin());
  };
  // The snapshots from first to last, where snapshots_.size() stands for the open one.
  const std::size_t first = cuts_where([&](const Cut& cut) { return cut.last <= wanted_from; });
  const std::size_t last = cuts_where([&](const Cut& cut) { return cut.next <= at; });
  if (first > last || at < origin || wanted_from >= now) {
    throw DataError("no rows arrived in that window");
  }

  Window window{.from = origin};
  if (first > 0) {
    const Cut& cut = snapshots_[first - 1]->end;
    window.from = wanted_from < cut.next ? wanted_from : cut.tick;
  }
  window.to = std::max(at, last < snapshots_.size() ? snapshots_[last]->end.last : now);
  if (at < now && window.to - window.from > 2 * (at - std::max(wanted_from, origin))) {
    refuse(first, last, origin, now);
  }

  Snapshot sum = last < snapshots_.size() ? *snapshots_[last] : open;
  for (std::size_t i = last; i > first; --i) sum = join(*snapshots_[i - 1], sum, max_expired_);
  window.points = sum.clusters.counts.rows;
  window.missing_points = sum.missing_points;
  window.clusters = std::move(sum.clusters);
  if (window.points == 0) throw DataError("no usable rows arrived in that window");
  return window;
}

void Pyramid::refuse(std::size_t first, std::size_t last, double origin, double now) const {
  std::vector<CoarseWindowError::Span> nearest;
  for (std::size_t i = first; i <= last; ++i) {
    nearest.emplace_back(i == 0 ? origin : snapshots_[i - 1]->end.tick,
                         i == snapshots_.size() ? now : snapshots_[i]->end.last);
  }
  throw CoarseWindowError(
      "the snapshots of that age cover over twice the window that was asked for; "
      "a higher pyramid level keeps more of them",
      std::move(nearest));
}

}  // namespace shoal::detail
