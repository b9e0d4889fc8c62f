#include "decision_graph.hpp"

namespace shoal::detail {
namespace {

constexpr int most = Neighbourhoods::most;

/// The job for the pass over all pairs. Each lane sums the density of its own columns. The worker
/// keeps one sorted list of neighbours for a row. Of q columns, only about 12 ln(q / 12) ever enter
/// that list.
struct DensityJob : AllPairs {
  struct State {
    Pack<double> density;
    double last;  ///< the squared distance of the list's last entry
  };

  double per_squared_cutoff;
  double* density;  ///< null if only the lists are wanted
  Neighbourhoods near;

  KOKKOS_FORCEINLINE_FUNCTION static State start(std::int64_t /*i*/) {
    return {Pack<double>{}, infinity<double>};
  }
  KOKKOS_FORCEINLINE_FUNCTION void fold(State& state, int column, Pack<double> squared) const {
    if (density == nullptr) return;
    state.density +=
        load<double>(points.weight + column) * exp_of_minus(squared * per_squared_cutoff);
  }

  /// Inserts the columns that are nearer than the list's last entry: the nearest first, and of
  /// equal ones the lowest.
  template <int Packs, class ColumnOf>
  KOKKOS_FORCEINLINE_FUNCTION void review(const Worker& worker, std::int64_t i, State& state,
                                          const ColumnOf& column_of,
                                          Pack<double> (&squared)[Packs]) const {
    for (;;) {
      Pack<double> least = squared[0];
      SHOAL_UNROLL
      for (int p = 1; p < Packs; ++p) least = Lesser{}(squared[p], least);
      if (!worker.any_lane(join_elements<double>(least, Lesser{}) < state.last)) return;

      const auto nearest = worker.min<double>(least);
      Pack<std::int64_t> columns = splat<std::int64_t>(largest<int>);
      SHOAL_UNROLL
      for (int p = Packs - 1; p >= 0; --p) {
        columns = squared[p] == nearest ? count_from<double>(column_of(p)) : columns;
      }
      const int j =
          worker.least_of_lanes(static_cast<int>(join_elements<std::int64_t>(columns, Lesser{})));
      SHOAL_UNROLL
      for (int p = 0; p < Packs; ++p) {
        squared[p] = count_from<double>(column_of(p)) == j ? splat(infinity<double>) : squared[p];
      }
      if (j != i) state.last = insert(worker, static_cast<int>(i), j, nearest);
    }
  }

  /// Inserts j in the list of i, and returns the squared distance of the new last entry. Each lane
  /// shifts its own places, starting from the end.
  KOKKOS_FORCEINLINE_FUNCTION double insert(const Worker& worker, int i, int j,
                                            double squared) const {
    double* const gaps = near.squared_distance + near.at(i, 0);
    int* const index = near.index + near.at(i, 0);
    const double last = Greater{}(gaps[most - 2], squared);
    for (int top = most - 1; top >= 0; top -= Worker::lanes) {
      const int place = Kokkos::max(top - worker.lane(), 0);
      const int ahead = Kokkos::max(place - 1, 0);
      const double gap_ahead = gaps[ahead];
      const int index_ahead = index[ahead];
      const bool changes = worker.lane() <= top && squared < gaps[place];
      const bool shifts = place > 0 && squared < gap_ahead;
      worker.barrier();
      if (changes) {
        gaps[place] = shifts ? gap_ahead : squared;
        index[place] = shifts ? index_ahead : j;
      }
    }
    worker.barrier();
    return last;
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(const Worker& worker, std::int64_t i,
                                          const State& state) const {
    const double total = worker.sum<double>(state.density);
    if (worker.leads() && density != nullptr) density[i] = total;
  }
};

}  // namespace

/// This job needs more workers than most, to hide the latency of updating its lists.
template <>
inline constexpr int few_rows_for<DensityJob> = 4 * Traits::few_rows;

namespace {

void scan_all_pairs(const ExecutionSpace& exec, const DensityJob& job) {
  const Neighbourhoods near = job.near;
  Kokkos::parallel_for(
      "shoal::peaks::clear_neighbours", range(exec, Neighbourhoods::at(job.points.count, 0)),
      KOKKOS_LAMBDA(std::int64_t at) {
        near.squared_distance[at] = infinity<double>;
        near.index[at] = -1;
      });
  fold_all_pairs("shoal::peaks::density", exec, job);
}

/// Finds the nearest denser point among each point's neighbours, where most have one. The points
/// that have none are listed in `local_maxima`.
void look_among_neighbours(const ExecutionSpace& exec, const PeaksData& data, int* local_maxima) {
  clear_list(exec, data.counters);
  Kokkos::parallel_for(
      "shoal::peaks::denser_neighbour", range(exec, data.points.count), KOKKOS_LAMBDA(int i) {
        for (int rank = 0; rank < data.near.size; ++rank) {
          const std::int64_t at = Neighbourhoods::at(i, rank);
          if (!data.graph.is_denser(data.near.index[at], i)) continue;
          data.graph.denser[i] = data.near.index[at];
          data.graph.distance[i] = Kokkos::sqrt(data.near.squared_distance[at]);
          return;
        }
        local_maxima[data.counters->append()] = i;
      });
}

/// Searches all points for the nearest denser one of each local maximum, with a team for each. Few
/// points are denser than a local maximum, so most distances are never computed.
struct SearchFromLocalMaxima {
  using Policy =
      Kokkos::TeamPolicy<ExecutionSpace, LightWeight, Kokkos::LaunchBounds<Traits::solo_team, 1>>;

  WeightedPoints points;
  DecisionGraph graph;
  Counters* counters;
  const int* local_maxima;

  KOKKOS_FUNCTION void operator()(const TeamMember& team) const {
    for (int s = team.league_rank(); s < counters->listed; s += team.league_size()) {
      search(team, local_maxima[s]);
    }
  }

  KOKKOS_FUNCTION void search(const TeamMember& team, int i) const {
    double own = infinity<double>;
    int denser = largest<int>;
    for (int j = team.team_rank(); j < points.count; j += Traits::solo_team) {
      if (!graph.is_denser(j, i)) continue;
      if (const double squared = points.squared_distance(SingleLane{}, i, j); squared < own) {
        own = squared;
        denser = j;
      }
    }
    double squared = own;
    team.team_reduce(Kokkos::Min<double>(squared));
    if (own != squared) denser = largest<int>;
    team.team_reduce(Kokkos::Min<int>(denser));
    if (team.team_rank() != 0) return;
    const bool densest = denser == largest<int>;
    graph.denser[i] = densest ? -1 : denser;
    graph.distance[i] = Kokkos::sqrt(squared);
    if (densest) counters->densest = i;
  }
};

/// Gives the densest point its distance, which is that to the farthest point.
void measure_densest(const ExecutionSpace& exec, const PeaksData& data) {
  for_each_light_step(
      "shoal::peaks::farthest", exec, data.points.count, KOKKOS_LAMBDA(int j) {
        const int densest = data.counters->densest;
        const double distance =
            Kokkos::sqrt(data.points.squared_distance(SingleLane{}, densest, j));
        SoloTeam::raise(data.counters->farthest, exact_key(distance));
      });
  for_each_light_step(
      "shoal::peaks::distance_of_densest", exec, 1, KOKKOS_LAMBDA(int) {
        data.graph.distance[data.counters->densest] =
            Kokkos::bit_cast<double>(data.counters->farthest);
      });
}

}  // namespace

void list_neighbours(const ExecutionSpace& exec, const WeightedPoints& points,
                     const Neighbourhoods& near) {
  scan_all_pairs(exec, {{{}, points}, 0, nullptr, near});
}

void fill_decision_graph(const ExecutionSpace& exec, const PeaksData& data) {
  int* const local_maxima = data.forest.spare;
  // The scale is kept finite and above zero, so that no zero or infinite distance gives a NaN.
  const double scale = std::clamp(1 / data.graph.cutoff / data.graph.cutoff, 1e-300, 1e300);
  scan_all_pairs(exec, {{{}, data.points}, scale, data.graph.density, data.near});
  look_among_neighbours(exec, data, local_maxima);
  const int teams = std::max(exec.concurrency() / Traits::solo_team, 1);
  Kokkos::parallel_for(
      "shoal::peaks::nearest_denser",
      SearchFromLocalMaxima::Policy(ThreadGrant(exec).space(), teams, Traits::solo_team),
      SearchFromLocalMaxima{data.points, data.graph, data.counters, local_maxima});
  measure_densest(exec, data);
}

}  // namespace shoal::detail
