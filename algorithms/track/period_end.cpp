#include "period_end.hpp"

#include <shoal/detail/memory.hpp>
#include <shoal/spread.hpp>
#include <shoal/stream.hpp>

#include "clusterer/results.hpp"
#include "common_drift.hpp"
#include "lasting_ids.hpp"
#include "line_tests.hpp"
#include "succession.hpp"

namespace shoal::detail {
namespace {

/// Clusters rows as a stream of their own would, under the default options.
PeriodClusters clusters_of(const ExecutionSpace& exec, Cloud rows, PeaksOptions peaks) {
  // Weights say how much a row counts, but here each row is one observation.
  const double weight = rows.weight();
  std::vector<double> counts;
  for (double& own : rows.weights) counts.push_back((own /= weight) * rows.size());
  const bool are_equal = std::ranges::count(rows.weights, rows.weights.front()) == rows.size();
  const Matrix<double> points = upload_rows(exec, "shoal::track::rows", rows.points, rows.dims);
  Stream stream(exec, rows.dims);
  stream.update(points, {}, {},
                are_equal ? Vector<double>() : upload(exec, "shoal::track::weights", counts));
  stream.flush();
  const StreamModel micro = stream.model();
  const MacroClusters macro = group_micro_clusters(exec, micro, peaks).clusters;

  const Grouped centroids{{micro.dims, micro.centroid, micro.weight}, macro.cluster};
  PeriodClusters found{{rows, centroids.nearest_groups(exec, rows)}};
  // A cluster may be nearest to no row, so the others are numbered afresh.
  std::vector<int> used = found.rows.group;
  std::ranges::sort(used);
  used.erase(std::unique(used.begin(), used.end()), used.end());
  for (int& group : found.rows.group)
    group = static_cast<int>(std::ranges::lower_bound(used, group) - used.begin());
  found.rows.groups = static_cast<int>(used.size());

  constexpr double certain = 2.5;
  const auto splits =
      std::span(macro.tree.evidence).first(macro.tree.empty() ? 0 : macro.centres.size() - 1);
  found.are_certain =
      std::ranges::all_of(splits, [](double evidence) { return evidence >= certain; });
  return found;
}

/// Gives the tracks from `first` on their ids. One that a result has shown keeps the id that it
/// had.
void name_new_tracks(const ExecutionSpace& exec, const std::vector<Cloud>& clouds,
                     std::size_t first, const Scaling& scaling, ClusterMemory& memory) {
  Grouped all;
  std::vector<int> ids;
  for (std::size_t t = 0; t < clouds.size(); ++t) {
    if (clouds[t].size() == 0) continue;
    all.add(clouds[t]);
    ids.push_back(t < first ? memory.tracks[t].id : -1);
  }
  std::vector<const KnownCluster*> shown;
  for (const KnownCluster& cluster : memory.known) {
    if (cluster.standing == KnownCluster::Standing::current) shown.push_back(&cluster);
  }
  inherit_ids(exec, all, shown, scaling, ids);
  for (std::size_t t = first; t < clouds.size(); ++t) {
    const int id = ids[ids.size() - (clouds.size() - t)];
    memory.tracks[t].id = id < 0 ? memory.next_id++ : id;
    std::erase_if(memory.known, [&](const KnownCluster& cluster) { return cluster.id == id; });
  }
}

/// Has a track keep its rows of this period, which are unscaled.
void carry_on(Track& track, Cloud rows, bool had_event) {
  constexpr double newest_share = 0.25;
  const bool starts_afresh = had_event || track.cloud.size() == 0;
  if (track.is_waiting && !starts_afresh) return;
  track.share += (rows.weight() - track.share) * (starts_afresh ? 1 : newest_share);
  track.cloud = std::move(rows);
  if (starts_afresh) track = {track.id, track.cloud, track.cloud, track.share};
}

}  // namespace

Period end_period(const ExecutionSpace& exec, double time, Scaling scaling,
                  const std::vector<Column>& columns, const PeaksOptions& peaks,
                  ClusterMemory& memory) {
  const PeriodSample& sample = memory.sample;
  Cloud rows = sample.cloud.scaled(scaling);
  std::vector<double> drift = remove_common_drift(exec, rows, sample.times);
  if (scaling.method == Normalization::robust && drift != std::vector<double>(drift.size())) {
    // The stream's own scaling takes the drift for the spread of its columns.
    rows = rows.unscaled(scaling);
    const Scaling own = fit_scaling(Normalization::automatic, spreads_of(rows.points, rows.dims),
                                    columns, scaling.sphere);
    for (int k = 0; k < rows.dims; ++k) drift[k] *= scaling.scale[k] / own.scale[k];
    scaling = own;
    rows = rows.scaled(scaling);
  }
  const PeriodClusters found = clusters_of(exec, std::move(rows), peaks);

  std::vector<Track> scaled = memory.tracks;
  for (Track& track : scaled) {
    track.cloud = track.cloud.scaled(scaling);
    track.baseline = track.baseline.scaled(scaling);
  }
  const auto [owner, events] = follow_tracks(exec, found, scaled);
  std::vector<Track>& tracks = memory.tracks;
  const std::size_t earlier = tracks.size();
  for (std::size_t t = 0; t < earlier; ++t) {
    scaled[t].cloud = std::move(tracks[t].cloud);
    scaled[t].baseline = std::move(tracks[t].baseline);
  }
  tracks = std::move(scaled);
  const auto count = static_cast<int>(tracks.size());
  std::vector<Cloud> clouds = found.rows.cloud.divided(owner, count);
  name_new_tracks(exec, clouds, earlier, scaling, memory);

  Period period;
  std::vector<bool> had_event(count);
  std::vector<int> ended;
  const auto remember_place = [&](const Track& track, Cloud Track::*cloud) {
    memory.know({track.id, track.*cloud, KnownCluster::Standing::ended});
  };
  for (const ClusterEvent& event : events) {
    const int id = tracks[event.cluster].id;
    period.events.push_back({time, event.kind, id, event.other < 0 ? -1 : tracks[event.other].id});
    if (event.other >= 0) had_event[event.other] = true;
    if (event.other >= 0 && std::cmp_less(event.other, earlier))
      remember_place(tracks[event.other], &Track::baseline);
    if (event.kind != EventKind::death && event.kind != EventKind::merge) continue;
    const Track& track = tracks[event.cluster];
    if (!touch(track.baseline, track.cloud)) remember_place(track, &Track::baseline);
    remember_place(track, &Track::cloud);
    ended.push_back(id);
  }
  const Scaling geometry = scaling.without_scales();
  const std::vector<Cloud> as_given = sample.cloud.divided(owner, count);
  const double rows_of_each = static_cast<double>(sample.rows) / sample.cloud.size();
  for (int t = 0; t < count; ++t) {
    if (clouds[t].size() == 0) continue;
    period.clusters.push_back({time, tracks[t].id, as_given[t].weight() * rows_of_each,
                               geometry.to_input(as_given[t].mean())});
    clouds[t].shift(drift);
    carry_on(tracks[t], clouds[t].unscaled(scaling), had_event[t]);
  }
  std::erase_if(tracks,
                [&](const Track& track) { return std::ranges::count(ended, track.id) > 0; });
  std::ranges::sort(period.clusters, {}, &TrackPoint::cluster);
  memory.history.add(period);
  return period;
}

}  // namespace shoal::detail
