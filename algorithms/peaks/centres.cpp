#include "centres.hpp"

#include <shoal/errors.hpp>

namespace shoal::detail {

void choose_by_count(const ExecutionSpace& exec, const Landscape& land, int clusters) {
  const DecisionGraph graph = land.graph;
  const Forest forest = land.forest;
  std::int64_t* const keys = land.point_keys;
  Tally* const tally = land.tally;
  run_solo(
      "shoal::peaks::choose_by_count", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        // A lone row can be far enough to outscore a cluster, so lone rows come after the rest.
        const auto top = team.max<double>(forest.count, [&](int i) { return graph.density[i]; });
        const double lone = Kokkos::min(3.0, top / 10);
        const int count = team.sum<int>(forest.count, [&](int i) {
          const bool densest = graph.denser[i] < 0;
          const double score = graph.density[i] * graph.distance[i];
          const std::int64_t tier = graph.density[i] < lone || score == 0 ? 1 : 0;
          keys[i] = densest ? 0 : tier << 62 | (exact_key(infinity<double>) - exact_key(score)) / 2;
          forest.spare[i] = densest ? i : graph.denser[i];
          return densest || score > 0 ? 1 : 0;
        });
        team.take_least(forest.count, keys, Kokkos::min(clusters, count),
                        [&](int i, int /*position*/) { forest.spare[i] = i; });
        if (team.leads()) tally->listed = count;
      });
  flatten(exec, forest);
  const int count = Tally::read(exec, tally).listed;
  if (count < clusters) {
    throw DataError("cannot make " + std::to_string(clusters) + " clusters from " +
                    std::to_string(count) + " distinct micro-cluster" + (count == 1 ? "" : "s"));
  }
}

void choose_by_thresholds(const ExecutionSpace& exec, const Landscape& land, double min_density,
                          double min_distance) {
  const DecisionGraph graph = land.graph;
  const Forest forest = land.forest;
  sweep(
      "shoal::peaks::choose_by_thresholds", exec, forest.count, KOKKOS_LAMBDA(int i) {
        const bool chosen = graph.density[i] >= min_density && graph.distance[i] >= min_distance &&
                            graph.distance[i] > 0;
        forest.spare[i] = chosen || graph.denser[i] < 0 ? i : graph.denser[i];
      });
  flatten(exec, forest);
}

}  // namespace shoal::detail
