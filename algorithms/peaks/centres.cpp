#include "centres.hpp"

#include <shoal/errors.hpp>

namespace shoal::detail {
namespace {

/// Joins each cluster to a denser one across its highest saddle, if that is no real valley.
/// Returns how many were joined.
int join_across_saddles(const ExecutionSpace& exec, const DecisionGraph& graph,
                        const int* neighbour, const Forest& forest, double* saddle,
                        const Mailbox<int>& joined) {
  int* const result = joined.slot();
  constexpr double ratio = 0.7;
  run_solo(
      "shoal::peaks::join", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        int* const across = forest.spare;
        const auto height = [&](int i) {
          return Kokkos::min(graph.density[i], graph.density[neighbour[i]]);
        };
        team.each(forest.count, [&](int i) {
          saddle[i] = 0;
          across[i] = -1;
        });
        team.each(forest.count, [&](int i) {
          if (neighbour[i] >= 0) SoloTeam::raise(saddle[forest.parent[i]], height(i));
        });
        team.each(forest.count, [&](int i) {
          if (neighbour[i] >= 0 && height(i) == saddle[forest.parent[i]]) {
            SoloTeam::raise(across[forest.parent[i]], neighbour[i]);
          }
        });
        const int count = team.sum<int>(forest.count, [&](int i) {
          const bool joins = across[i] >= 0 && saddle[i] >= ratio * graph.density[i];
          if (joins) forest.parent[i] = across[i];
          return joins ? 1 : 0;
        });
        forest.flatten(team);
        if (team.leads()) *result = count;
      });
  return joined.await(exec);
}

/// A few rows by themselves are outliers, and follow their nearest denser point.
void dissolve_small(const ExecutionSpace& exec, const WeightedPoints& points,
                    const DecisionGraph& graph, const Forest& forest, double* mass) {
  run_solo(
      "shoal::peaks::dissolve_small", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        const auto rows = team.sum<double>(forest.count, [&](int i) {
          mass[i] = 0;
          return points.weight[i];
        });
        // Weights are whole numbers, so these sums are exact in any order.
        team.each(forest.count,
                  [&](int i) { Kokkos::atomic_add(mass + forest.parent[i], points.weight[i]); });
        const double least = Kokkos::max(Kokkos::clamp(rows / 50, 2.0, 10.0), rows / 10'000);
        team.each(forest.count, [&](int i) {
          if (forest.is_centre(i) && mass[i] < least && graph.denser[i] >= 0) {
            forest.parent[i] = graph.denser[i];
          }
        });
        forest.flatten(team);
      });
}

}  // namespace

void choose_by_count(const ExecutionSpace& exec, const DecisionGraph& graph, int clusters,
                     const Forest& forest) {
  const auto keys = allocate<Vector<std::int64_t>>(exec, "shoal::peaks::keys", forest.count);
  const Mailbox<int> distinct("shoal::peaks::distinct");
  int* const result = distinct.slot();
  run_solo(
      "shoal::peaks::choose_by_count", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        // A lone row can be far enough to outscore a cluster, so lone rows come after the rest.
        const auto top = team.max<double>(forest.count, [&](int i) { return graph.density[i]; });
        const double lone = Kokkos::min(3.0, top / 10);
        const int count = team.sum<int>(forest.count, [&](int i) {
          const bool densest = graph.denser[i] < 0;
          const double score = graph.density[i] * graph.distance[i];
          const std::int64_t tier = graph.density[i] < lone || score == 0 ? 1 : 0;
          keys(i) = densest ? 0 : tier << 62 | (exact_key(infinity<double>) - exact_key(score)) / 2;
          forest.spare[i] = 0;
          return densest || score > 0 ? 1 : 0;
        });
        team.take_least(forest.count, keys.data(), Kokkos::min(clusters, count),
                        [&](int i, int /*position*/) { forest.spare[i] = 1; });
        forest.grow(team, graph, [&](int i) { return forest.spare[i] == 1; });
        if (team.leads()) *result = count;
      });
  const int count = distinct.await(exec);
  if (count < clusters) {
    throw DataError("cannot make " + std::to_string(clusters) + " clusters from " +
                    std::to_string(count) + " distinct micro-cluster" + (count == 1 ? "" : "s"));
  }
}

void choose_by_thresholds(const ExecutionSpace& exec, const DecisionGraph& graph,
                          double min_density, double min_distance, const Forest& forest) {
  run_solo(
      "shoal::peaks::choose_by_thresholds", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        forest.grow(team, graph, [&](int i) {
          return graph.density[i] >= min_density && graph.distance[i] >= min_distance &&
                 graph.distance[i] > 0;
        });
      });
}

void choose_by_valleys(const ExecutionSpace& exec, const WeightedPoints& points,
                       const DecisionGraph& graph, const Borders& borders, const Forest& forest) {
  const auto by_centre = allocate<Vector<double>>(exec, "shoal::peaks::by_centre", forest.count);
  const Mailbox<int> joined("shoal::peaks::joined");
  choose_by_thresholds(exec, graph, 0, graph.cutoff, forest);
  for (int count = 1; count > 0;) {
    const int* const neighbour =
        borders.find(forest, Borders::Toward::denser_peak, graph.cutoff, 1);
    count = join_across_saddles(exec, graph, neighbour, forest, by_centre.data(), joined);
  }
  dissolve_small(exec, points, graph, forest, by_centre.data());
  exec.fence("shoal::peaks::choose_by_valleys");
}

}  // namespace shoal::detail
