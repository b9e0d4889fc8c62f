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
  std::int64_t* link_keys;  ///< by point and rank
  double* noise;            ///< by point: how deep a valley chance alone would dig around it
  std::int64_t* saddle;     ///< by root: the key of its highest link, or -1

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
  [[nodiscard]] KOKKOS_FUNCTION bool stands_clear(int root, double depth, double resolution) const {
    if (means.rows_of(root) < least_rows()) return false;
    const double size = means.points[root];
    const double needed =
        (points.rows.dims == 1 ? 2.4 : 1) * (depth + 6 / (size * Kokkos::sqrt(size)));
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

  /// Returns how many clusters were joined to another.
  [[nodiscard]] KOKKOS_FUNCTION int join_once(const SoloTeam& team, double depth,
                                              double resolution) const {
    team.each(forest.count, [&](int i) { saddle[i] = -1; });
    team.each(forest.count, [&](int i) {
      for (int rank = 0; rank < link_count(); ++rank) {
        const int other = forest.parent[near.index[near.at(i, rank)]];
        if (other == forest.parent[i]) continue;
        SoloTeam::raise(saddle[forest.parent[i]], link_keys[near.at(i, rank)]);
        SoloTeam::raise(saddle[other], link_keys[near.at(i, rank)]);
      }
    });
    const auto height = [&](int i) { return near.level[i] - saddle_height(forest.parent[i]); };
    means.take(
        team, forest, [&](int i) { return height(i) >= 0; }, height);

    int* const target = forest.spare;
    const int joined = team.sum<int>(forest.count, [&](int i) {
      const bool joins = saddle[i] >= 0 && !stands_clear(i, depth, resolution);
      target[i] = joins ? across_saddle(i) : -1;
      return joins ? 1 : 0;
    });
    team.each(forest.count, [&](int i) {
      const bool root_of_pair = target[i] > i && target[target[i]] == i;
      if (target[i] >= 0 && !root_of_pair) forest.parent[i] = target[i];
    });
    forest.flatten(team);
    return joined;
  }

  /// Makes each cluster's densest point its root.
  KOKKOS_FUNCTION void move_roots_to_peaks(const SoloTeam& team) const {
    std::int64_t* const peak = saddle;
    team.each(forest.count, [&](int i) {
      peak[i] = 0;
      forest.spare[i] = -forest.count;
    });
    team.each(forest.count,
              [&](int i) { SoloTeam::raise(peak[forest.parent[i]], exact_key(graph.density[i])); });
    team.each(forest.count, [&](int i) {
      const int root = forest.parent[i];
      if (exact_key(graph.density[i]) == peak[root]) SoloTeam::raise(forest.spare[root], -i);
    });
    team.each(forest.count, [&](int i) { forest.parent[i] = -forest.spare[forest.parent[i]]; });
  }

  KOKKOS_FUNCTION void weigh(const SoloTeam& team) const {
    means.take(
        team, forest, [](int) { return true; }, [](int) { return 0.0; });
  }

  /// Hands the clusters that `gives_up` picks to their centre's nearest denser point.
  template <class GivesUp>
  KOKKOS_FUNCTION void dissolve(const SoloTeam& team, const GivesUp& gives_up) const {
    team.each(forest.count, [&](int i) {
      if (forest.is_centre(i) && graph.denser[i] >= 0 && gives_up(i)) {
        forest.parent[i] = graph.denser[i];
      }
    });
    forest.flatten(team);
  }

  /// Returns the number of clusters.
  KOKKOS_FUNCTION int run(const SoloTeam& team, double resolution) const {
    team.each(forest.count, [&](int i) { forest.parent[i] = i; });
    const double depth = least_depth(team);
    while (join_once(team, depth, resolution) > 0) {
    }
    move_roots_to_peaks(team);
    weigh(team);
    dissolve(team, [&](int centre) { return means.rows_of(centre) < least_rows(); });
    return team.sum<int>(forest.count, [&](int i) { return forest.is_centre(i) ? 1 : 0; });
  }

  /// Keeps the clusters with the most rows x distance from a denser point.
  KOKKOS_FUNCTION void keep(const SoloTeam& team, int clusters) const {
    std::int64_t* const keys = saddle;
    weigh(team);
    team.each(forest.count, [&](int i) {
      const double score =
          graph.denser[i] < 0 ? infinity<double> : means.rows_of(i) * graph.distance[i];
      keys[i] = forest.is_centre(i) ? exact_key(infinity<double>) - exact_key(score)
                                    : largest<std::int64_t>;
      forest.spare[i] = 0;
    });
    team.take_least(forest.count, keys, clusters, [&](int i, int) { forest.spare[i] = 1; });
    dissolve(team, [&](int centre) { return forest.spare[centre] == 0; });
  }
};

class Valleys {
 public:
  Valleys(const ExecutionSpace& exec, const Landscape& land)
      : exec_(exec),
        link_keys_(allocate<Vector<std::int64_t>>(exec, "shoal::peaks::links",
                                                  Neighbourhoods::at(land.points.count, 0))),
        noise_(allocate<Vector<double>>(exec, "shoal::peaks::noise", land.points.count)),
        saddle_(allocate<Vector<std::int64_t>>(exec, "shoal::peaks::saddle", land.points.count)),
        flood_{land, link_keys_.data(), noise_.data(), saddle_.data()},
        count_("shoal::peaks::clusters") {
    prepare();
  }

  void prepare() const {
    const Flood flood = flood_;
    Kokkos::parallel_for(
        "shoal::peaks::link", range(exec_, flood.forest.count), KOKKOS_LAMBDA(std::int64_t i) {
          flood.link(static_cast<int>(i));
          flood.measure_noise(static_cast<int>(i));
        });
  }

  /// Returns the number of clusters found, of which at most `most` stay.
  int part(double resolution, int most = largest<int>) const {
    const Flood flood = flood_;
    int* const result = count_.slot();
    run_solo(
        "shoal::peaks::flood", exec_, KOKKOS_LAMBDA(const SoloTeam& team) {
          const int count = flood.run(team, resolution);
          if (count > most) flood.keep(team, most);
          if (team.leads()) *result = count;
        });
    return count_.await(exec_);
  }

 private:
  ExecutionSpace exec_;
  Vector<std::int64_t> link_keys_;
  Vector<double> noise_;
  Vector<std::int64_t> saddle_;
  Flood flood_;
  Mailbox<int> count_;
};

}  // namespace

void part_by_valleys(const ExecutionSpace& exec, const Landscape& land, double resolution) {
  Valleys(exec, land).part(resolution);
}

bool part_into(const ExecutionSpace& exec, const Landscape& land, int clusters) {
  const Valleys valleys(exec, land);
  // Bisects the logarithm of the resolution, for the coarsest that gives enough clusters.
  double coarse = -5;
  double fine = 5;
  for (int step = 0; step < 10; ++step) {
    const double middle = (coarse + fine) / 2;
    const int count = valleys.part(std::exp2(middle));
    if (count == clusters) return true;
    (count > clusters ? fine : coarse) = middle;
  }
  return valleys.part(std::exp2(fine), clusters) >= clusters;
}

}  // namespace shoal::detail
