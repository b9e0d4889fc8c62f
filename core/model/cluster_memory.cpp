#include <algorithm>
#include <shoal/cluster_memory.hpp>
#include <shoal/errors.hpp>
#include <shoal/stream_result.hpp>

namespace shoal {

using Standing = KnownCluster::Standing;

void ClusterMemory::remember(const StreamResult& result) {
  for (KnownCluster& cluster : known) {
    if (cluster.standing == Standing::current) cluster.standing = Standing::absent;
  }
  const std::vector<Cloud> clouds = result.centroids()
                                        .unscaled(result.scaling)
                                        .divided(result.macro.cluster, result.cluster_count());
  std::vector<KnownCluster> seen;
  for (int c = 0; c < result.cluster_count(); ++c) {
    const int id = result.id_of(c);
    next_id = std::max(next_id, id + 1);
    if (std::ranges::count(tracks, id, &Track::id) > 0) continue;
    seen.push_back({id, clouds[c]});
    const auto before = std::ranges::find(known, id, &KnownCluster::id);
    if (before == known.end()) continue;
    if (before->standing == Standing::ended) seen.back().standing = Standing::ended;
    known.erase(before);
  }
  for (const KnownCluster& cluster : seen) know(cluster);
  next_id = std::max(next_id, result.next_id);
  known_at = result.micro.counts.rows;
}

void ClusterMemory::know(const KnownCluster& cluster) {
  constexpr int most_points = 256;
  constexpr std::ptrdiff_t most_past = 64;
  known.push_back({cluster.id, cluster.cloud.thinned(most_points), cluster.standing});
  const auto is_past = [](const KnownCluster& old) { return old.standing != Standing::current; };
  while (std::ranges::count_if(known, is_past) > most_past)
    known.erase(std::ranges::find_if(known, is_past));
}

void ClusterMemory::validate(int dims) const {
  const auto fits = [&](const Cloud& cloud) {
    return cloud.points.size() == cloud.weights.size() * dims &&
           (cloud.dims == dims || cloud.size() == 0) &&
           std::ranges::all_of(cloud.weights, [](double weight) { return weight > 0; });
  };
  const auto is_whole = [&](const auto& cluster) {
    return cluster.id >= 0 && cluster.id < next_id && cluster.cloud.size() > 0 &&
           fits(cluster.cloud);
  };
  const bool sample_fits = fits(sample.cloud) && std::ssize(sample.times) == sample.cloud.size() &&
                           sample.numbers.size() == sample.times.size() && sample.halvings >= 0 &&
                           sample.halvings < 64;
  if (!sample_fits || history.stride < 1 || !(track_every.value_or(1) > 0) ||
      !std::ranges::all_of(known, is_whole) || !std::ranges::all_of(tracks, is_whole) ||
      !std::ranges::all_of(tracks, fits, &Track::baseline)) {
    throw DataError("its known clusters and tracks do not fit its columns");
  }
}

}  // namespace shoal
