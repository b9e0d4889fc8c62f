#include "valleys.hpp"

namespace shoal::detail {
namespace {

/// Each point is linked to this many of its neighbours.
constexpr int links = 10;

// A link's key is its height in fixed point, above its own number, which makes all keys differ.
constexpr int number_bits = 34;
constexpr double height_range = 0x1p12;
constexpr double height_step = 0x1p-16;

/// Clusters grow as in Boruvka's algorithm. In each round every cluster finds its saddle, the
/// highest link that leaves it, and joins across it unless its rows stand clear above it.
struct Flood : Landscape {
  std::int64_t* link_keys = keys;     ///< by point and rank
  double* noise = point_values;       ///< by point: how deep a valley chance would dig around it
  std::int64_t* saddle = point_keys;  ///< by root: the key of its highest link, or -1

  [[nodiscard]] KOKKOS_FUNCTION int link_count() const {
    return Kokkos::min(near.size, int{links});
  }

  /// A link is as high as its lower end, less a term in its length, as under a Gaussian kernel
  /// of that end's scale: a gap is a valley even where the density is the same on both sides.
  KOKKOS_FUNCTION void link(int i) const {
    constexpr double fall = 0.1;
    for (int rank = 0; rank < link_count(); ++rank) {
      const std::int64_t at = near.at(i, rank);
      const int j = near.index[at];
      const double scale = Kokkos::min(near.scale[i], near.scale[j]);
      const double height = Kokkos::min(near.level[i], near.level[j]) -
                            fall * (near.squared_distance[at] / scale / scale);
      const bool off_island =
          near.squared_distance[at] >= Kokkos::min(near.shore[i], near.shore[j]);
      const double steps = off_island ? 0 : Kokkos::max(height + height_range, 0.0) / height_step;
      link_keys[at] = static_cast<std::int64_t>(steps) << number_bits | at;
    }
  }

  /// Evenly spaced points show shallow valleys that a random sample would hide. The density of
  /// each point by itself differs little from its neighbours' in the one, and much in the other.
  /// Part of that averages out over the rows in a micro-cluster.
  KOKKOS_FUNCTION void measure_noise(int i) const {
    constexpr double lasting = 0.25;
    constexpr double sampling = 0.2;
    const auto own_level = [&](int j) {
      const double gap = Kokkos::max(near.squared_distance[near.at(j, 0)], 1e-300);
      return Kokkos::log(points.weight[j]) - (points.rows.dims == 1 ? 0.5 : 1) * Kokkos::log(gap);
    };
    double rows = points.weight[i];
    double differences = 0;
    for (int rank = 0; rank < link_count(); ++rank) {
      const int j = near.index[near.at(i, rank)];
      rows += points.weight[j];
      differences += Kokkos::min(Kokkos::abs(own_level(j) - own_level(i)), 3.0) / link_count();
    }
    noise[i] = differences * (lasting + sampling / Kokkos::sqrt(rows / (link_count() + 1)));
  }

  /// How far above its saddle a cluster's rows must lie, on average.
  [[nodiscard]] KOKKOS_FUNCTION double least_depth(const SoloTeam& team) const {
    constexpr double margin = 0.1;
    const auto weighted =
        team.sum<double>(forest.count, [&](int i) { return points.weight[i] * noise[i]; });
    return margin + weighted / means.all_rows;
  }

  /// A bump of very few points needs more. On a line every dip is a saddle, with no way round it,
  /// so there chance digs deeper.
  [[nodiscard]] KOKKOS_FUNCTION bool stands_clear(int root, double resolution) const {
    if (means.rows_of(root) < least_rows()) return false;
    const double size = means.points[root];
    const double needed =
        (points.rows.dims == 1 ? 2.4 : 1) * (tally->least_depth + 6 / (size * Kokkos::sqrt(size)));
    return means.mean_of(root) * resolution >= needed;
  }

  [[nodiscard]] KOKKOS_FUNCTION double saddle_height(int root) const {
    return static_cast<double>(saddle[root] >> number_bits) * height_step - height_range;
  }

  [[nodiscard]] KOKKOS_FUNCTION int across_saddle(int root) const {
    const std::int64_t link = saddle[root] & ((std::int64_t{1} << number_bits) - 1);
    const int from = forest.parent[link / Neighbourhoods::most];
    return from != root ? from : forest.parent[near.index[link]];
  }

  /// Fewer rows than this are strays, wherever they lie.
  [[nodiscard]] KOKKOS_FUNCTION double least_rows() const {
    return Kokkos::max(Kokkos::clamp(means.all_rows / 50, 2.0, 10.0), means.all_rows / 10'000);
  }

  KOKKOS_FUNCTION void raise_saddles(int i) const {
    // All loads come first, so that a GPU has them in flight together.
    const int own = forest.parent[i];
    int others[links];
    std::int64_t offers[links];
    SHOAL_UNROLL
    for (int rank = 0; rank < links; ++rank) {
      others[rank] = rank < near.size ? forest.parent[near.index[near.at(i, rank)]] : own;
      offers[rank] = others[rank] == own ? -1 : link_keys[near.at(i, rank)];
    }
    std::int64_t highest = -1;
    SHOAL_UNROLL
    for (int rank = 0; rank < links; ++rank) {
      // Few roots take every link of the last rounds, and most links are not the highest.
      if (offers[rank] > saddle[others[rank]]) SoloTeam::raise(saddle[others[rank]], offers[rank]);
      highest = Kokkos::max(highest, offers[rank]);
    }
    if (highest > saddle[own]) SoloTeam::raise(saddle[own], highest);
  }

  /// The root that this one joins, or -1.
  [[nodiscard]] KOKKOS_FUNCTION int target(int root, double resolution) const {
    return saddle[root] >= 0 && !stands_clear(root, resolution) ? across_saddle(root) : -1;
  }
};

void measure_links(const ExecutionSpace& exec, const Flood& flood) {
  Kokkos::parallel_for(
      "shoal::peaks::link", range(exec, flood.forest.count), KOKKOS_LAMBDA(int i) {
        flood.link(i);
        flood.measure_noise(i);
      });
  run_solo(
      "shoal::peaks::least_depth", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        const double depth = flood.least_depth(team);
        if (team.leads()) flood.tally->least_depth = depth;
      });
}

/// Leaves in the tally whether any cluster was joined to another.
void join_once(const ExecutionSpace& exec, const Flood& flood, double resolution) {
  const Forest forest = flood.forest;
  sweep(
      "shoal::peaks::saddles", exec, forest.count, KOKKOS_LAMBDA(int i) {
        flood.raise_saddles(i);
        flood.means.clear(i);
        if (i == 0) flood.tally->joined = 0;
      });
  sweep(
      "shoal::peaks::heights", exec, forest.count, KOKKOS_LAMBDA(int i) {
        const int root = forest.parent[i];
        if (flood.saddle[root] < 0) return;
        const double height = flood.near.level[i] - flood.saddle_height(root);
        if (height >= 0) flood.means.add(root, flood.points.weight[i], height);
      });
  sweep(
      "shoal::peaks::join", exec, forest.count, KOKKOS_LAMBDA(int i) {
        const int target = flood.target(i, resolution);
        const bool root_of_pair = target > i && flood.target(target, resolution) == i;
        forest.spare[i] = target >= 0 && !root_of_pair ? target : forest.parent[i];
        if (target >= 0) Kokkos::atomic_store(&flood.tally->joined, 1);
      });
  sweep(
      "shoal::peaks::attach", exec, forest.count, KOKKOS_LAMBDA(int i) {
        forest.attach(i);
        flood.saddle[i] = -1;
      });
}

/// Makes each cluster's densest point its root, and counts its rows.
void move_roots_to_peaks(const ExecutionSpace& exec, const Flood& flood) {
  const Forest forest = flood.forest;
  const double* const density = flood.graph.density;
  std::int64_t* const peak = flood.saddle;
  sweep(
      "shoal::peaks::peak_density", exec, forest.count, KOKKOS_LAMBDA(int i) {
        SoloTeam::raise(peak[forest.parent[i]], exact_key(density[i]));
        forest.spare[i] = -forest.count;
        flood.means.clear(i);
      });
  sweep(
      "shoal::peaks::peak", exec, forest.count, KOKKOS_LAMBDA(int i) {
        const int root = forest.parent[i];
        if (exact_key(density[i]) == peak[root]) SoloTeam::raise(forest.spare[root], -i);
      });
  sweep(
      "shoal::peaks::move_roots", exec, forest.count, KOKKOS_LAMBDA(int i) {
        forest.parent[i] = -forest.spare[forest.parent[i]];
        flood.means.add_rows(forest.parent[i], flood.points.weight[i]);
      });
}

void part(const ExecutionSpace& exec, const Flood& flood, double resolution) {
  const Forest forest = flood.forest;
  sweep(
      "shoal::peaks::plant", exec, forest.count, KOKKOS_LAMBDA(int i) {
        forest.parent[i] = i;
        flood.saddle[i] = -1;
      });
  // A round after the last changes nothing, and costs a GPU about as much as a wait.
  constexpr int rounds_between_waits = Traits::gpu ? 3 : 1;
  for (bool joined = true; joined; joined = Tally::read(exec, flood.tally).joined != 0) {
    for (int round = 0; round < rounds_between_waits; ++round) join_once(exec, flood, resolution);
  }
  move_roots_to_peaks(exec, flood);
  sweep(
      "shoal::peaks::give_up_strays", exec, forest.count, KOKKOS_LAMBDA(int i) {
        const bool stray = forest.is_centre(i) && flood.graph.denser[i] >= 0 &&
                           flood.means.rows_of(i) < flood.least_rows();
        forest.spare[i] = stray ? flood.graph.denser[i] : forest.parent[i];
      });
  flatten(exec, forest);
}

/// Keeps the clusters with the most rows x distance from a denser point. The others go to their
/// centre's nearest denser point.
void keep(const ExecutionSpace& exec, const Landscape& land, int clusters) {
  const Forest forest = land.forest;
  std::int64_t* const keys = land.point_keys;
  run_solo(
      "shoal::peaks::keep", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        team.each(forest.count, [&](int i) { land.means.clear(i); });
        team.each(forest.count,
                  [&](int i) { land.means.add_rows(forest.parent[i], land.points.weight[i]); });
        team.each(forest.count, [&](int i) {
          const int denser = land.graph.denser[i];
          const double score =
              denser < 0 ? infinity<double> : land.means.rows_of(i) * land.graph.distance[i];
          keys[i] = forest.is_centre(i) ? exact_key(infinity<double>) - exact_key(score)
                                        : largest<std::int64_t>;
          forest.spare[i] = forest.is_centre(i) && denser >= 0 ? denser : forest.parent[i];
        });
        team.take_least(forest.count, keys, clusters, [&](int i, int) { forest.spare[i] = i; });
      });
  flatten(exec, forest);
}

}  // namespace

void part_by_valleys(const ExecutionSpace& exec, const Landscape& land, double resolution) {
  const Flood flood{land};
  measure_links(exec, flood);
  part(exec, flood, resolution);
}

bool part_into(const ExecutionSpace& exec, const Landscape& land, int clusters) {
  const Flood flood{land};
  measure_links(exec, flood);
  const auto count_at = [&](double log_resolution) {
    part(exec, flood, std::exp2(log_resolution));
    return list_centres(exec, land.forest, land.tally);
  };
  // Bisects the logarithm of the resolution, for the coarsest that gives enough clusters.
  double coarse = -5;
  double fine = 5;
  for (int step = 0; step < 10; ++step) {
    const double middle = (coarse + fine) / 2;
    const int count = count_at(middle);
    if (count == clusters) return true;
    (count > clusters ? fine : coarse) = middle;
  }
  const int count = count_at(fine);
  if (count > clusters) keep(exec, land, clusters);
  return count >= clusters;
}

}  // namespace shoal::detail
