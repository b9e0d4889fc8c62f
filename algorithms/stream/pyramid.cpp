#include "pyramid.hpp"

#include <algorithm>
#include <cmath>
#include <shoal/packed_counts.hpp>

#include "snapshot_sum.hpp"

namespace shoal::detail {

namespace {

bool is_kept(const SnapshotOptions& options, const Cut& cut, const Cut& newest) {
  const double kept = std::pow(options.alpha, options.level);
  const double now = newest.last_tick * (newest.interval / cut.interval);
  // A tick has order n if its number is a multiple of alpha^n. The tick of the highest order at
  // this cut decides, because it is kept longest.
  double step = 1;
  const auto has_multiple = [&](double of) {
    return std::floor(cut.last_tick / of) * of >= std::max(cut.first_tick, 1.0);
  };
  while (has_multiple(step * options.alpha)) step *= options.alpha;
  return std::floor(now / step) - std::floor(cut.last_tick / step) <= kept;
}

std::shared_ptr<const Snapshot> packed(Snapshot snapshot) {
  pack_class_counts(snapshot.clusters);
  return std::make_shared<const Snapshot>(std::move(snapshot));
}

std::shared_ptr<const Snapshot> unpacked(const std::shared_ptr<const Snapshot>& snapshot) {
  if (!has_packed_class_counts(snapshot->clusters)) return snapshot;
  auto copy = std::make_shared<Snapshot>(*snapshot);
  unpack_class_counts(copy->clusters);
  return copy;
}

/// Joins the snapshots on both sides of each cut that has left the frame.
Pyramid::Snapshots thin(Pyramid::Snapshots snapshots, const SnapshotOptions& options,
                        std::size_t max_expired) {
  const Cut newest = snapshots.back()->end;
  for (auto later = snapshots.end() - 1; later != snapshots.begin(); --later) {
    const auto earlier = later - 1;
    if (is_kept(options, (*earlier)->end, newest)) continue;
    *earlier = packed(join(*unpacked(*earlier), *unpacked(*later), max_expired));
    later = snapshots.erase(later);
  }
  return snapshots;
}

/// Returns the limit on a snapshot's expired clusters.
int expired_limit(const StreamOptions& options) {
  constexpr int least = 2048;
  return std::max(2 * options.micro_clusters, least);
}

}  // namespace

Pyramid::Pyramid(const StreamOptions& options, Snapshots snapshots)
    : options_(options.snapshots.value()), max_expired_(expired_limit(options)) {
  std::promise<Snapshots> given;
  given.set_value(std::move(snapshots));
  snapshots_ = given.get_future();
}

void Pyramid::add(Snapshot snapshot) {
  // If ticks are close together, the next would only wait for the thread, which can take long on
  // busy cores. So the joins are then deferred to the caller's thread.
  constexpr std::int64_t far_apart = 1 << 16;
  const auto launch = snapshot.end.rows - snapshot.first_row < far_apart ? std::launch::deferred
                                                                         : std::launch::async;
  Snapshots all = snapshots();
  all.push_back(packed(std::move(snapshot)));
  snapshots_ = std::async(launch, thin, std::move(all), options_, max_expired_);
}

bool Pyramid::keeps(const Cut& cut, const Cut& newest) const {
  return is_kept(options_, cut, newest);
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
        snapshots(), [&](const auto& snapshot) { return holds(snapshot->end); });
    return static_cast<std::size_t>(end - snapshots().begin());
  };
  // The window covers snapshots `first` to `last`. The index snapshots().size() means the open one.
  const std::size_t first = cuts_where([&](const Cut& cut) { return cut.last <= wanted_from; });
  const std::size_t last = cuts_where([&](const Cut& cut) { return cut.next <= at; });
  if (first > last || at < origin || wanted_from >= now) {
    throw DataError("no rows arrived in that window");
  }

  Window window{.from = origin};
  if (first > 0) {
    const Cut& cut = snapshots()[first - 1]->end;
    window.from = wanted_from < cut.next ? wanted_from : cut.tick;
  }
  window.to = std::max(at, last < snapshots().size() ? snapshots()[last]->end.last : now);
  if (at < now && window.to - window.from > 2 * (at - std::max(wanted_from, origin))) {
    refuse(first, last, origin, now);
  }

  Snapshot sum = last < snapshots().size() ? *unpacked(snapshots()[last]) : open;
  for (std::size_t i = last; i > first; --i) {
    sum = join(*unpacked(snapshots()[i - 1]), sum, max_expired_);
  }
  window.points = sum.clusters.counts.rows;
  window.missing_points = sum.missing_points;
  window.clusters = std::move(sum.clusters);
  if (window.points == 0) throw DataError("no usable rows arrived in that window");
  return window;
}

void Pyramid::refuse(std::size_t first, std::size_t last, double origin, double now) const {
  std::vector<CoarseWindowError::Span> nearest;
  for (std::size_t i = first; i <= last; ++i) {
    nearest.emplace_back(i == 0 ? origin : snapshots()[i - 1]->end.tick,
                         i == snapshots().size() ? now : snapshots()[i]->end.last);
  }
  throw CoarseWindowError(
      "the snapshots of that age cover over twice the window that was asked for; "
      "a higher pyramid level keeps more of them",
      std::move(nearest));
}

}  // namespace shoal::detail
