#include "lasting_ids.hpp"

#include <shoal/stream_result.hpp>

namespace shoal::detail {

void inherit_ids(const ExecutionSpace& exec, const Grouped& clusters,
                 const std::vector<const KnownCluster*>& earlier, const Scaling& scaling,
                 std::vector<int>& ids) {
  if (earlier.empty() || std::ranges::count(ids, -1) == 0) return;
  Grouped before;
  for (const KnownCluster* cluster : earlier) before.add(cluster->cloud.scaled(scaling));
  const Overlap overlap(exec, clusters, before);
  std::vector<int> heir_of(clusters.groups, -1);
  for (int e = 0; e < before.groups; ++e) {
    const int c = overlap.destination(e);
    if (c < 0 || ids[c] >= 0 || std::ranges::count(ids, earlier[e]->id) > 0) continue;
    if (heir_of[c] < 0 || overlap.weight_from(c, e) > overlap.weight_from(c, heir_of[c]))
      heir_of[c] = e;
  }
  for (int c = 0; c < clusters.groups; ++c) {
    // A track may be known at several places.
    if (heir_of[c] >= 0 && std::ranges::count(ids, earlier[heir_of[c]]->id) == 0)
      ids[c] = earlier[heir_of[c]]->id;
  }
}

void name_clusters(const ExecutionSpace& exec, const ClusterMemory& memory, StreamResult& result) {
  const Grouped clusters{result.centroids(), result.macro.cluster, result.cluster_count()};
  using enum KnownCluster::Standing;
  std::vector<KnownCluster> tracks;
  for (const Track& track : memory.tracks) {
    tracks.push_back({track.id, track.cloud});
    tracks.push_back({track.id, track.baseline, ended});
  }
  std::array<std::vector<const KnownCluster*>, 4> claims;
  for (const KnownCluster& track : tracks)
    claims[track.standing == ended ? 1 : 0].push_back(&track);
  for (const KnownCluster& cluster : memory.known) {
    claims[cluster.standing == ended ? 1 : cluster.standing == current ? 2 : 3].push_back(&cluster);
  }
  result.ids.assign(clusters.groups, -1);
  for (const auto& earlier : claims)
    inherit_ids(exec, clusters, earlier, result.scaling, result.ids);
  result.next_id = memory.next_id;
  for (int& id : result.ids) id = id < 0 ? result.next_id++ : id;
}

}  // namespace shoal::detail
