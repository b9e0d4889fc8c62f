#include "centres.hpp"

namespace shoal::detail {

void choose_by_count(const ExecutionSpace& exec, const PeaksData& data, int clusters) {
  const DecisionGraph graph = data.graph;
  const Forest forest = data.forest;
  std::int64_t* const keys = data.point_keys;
  run_solo(
      "shoal::peaks::choose_by_count", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        // A lone row can be far enough to outscore a cluster, so lone rows come after the rest.
        const auto top = team.max<double>(forest.count, [&](int i) { return graph.density[i]; });
        // A point counts as a lone row if its density is under both of these limits.
        constexpr double lone_density = 3.0;
        constexpr int top_to_lone = 10;
        const double lone = Kokkos::min(lone_density, top / top_to_lone);
        team.each(forest.count, [&](int i) {
          const bool densest = graph.denser[i] < 0;
          const double score = graph.density[i] * graph.distance[i];
          const std::int64_t tier = graph.density[i] < lone ? 1 : 0;
          keys[i] = densest ? 0 : tier << 62 | (exact_key(infinity<double>) - exact_key(score)) / 2;
          forest.spare[i] = densest ? i : graph.denser[i];
        });
        team.take_least(forest.count, keys, clusters,
                        [&](int i, int /*position*/) { forest.spare[i] = i; });
      });
  flatten(exec, forest);
}

void choose_by_thresholds(const ExecutionSpace& exec, const PeaksData& data, double min_density,
                          double min_distance) {
  const DecisionGraph graph = data.graph;
  const Forest forest = data.forest;
  for_each_light_step(
      "shoal::peaks::choose_by_thresholds", exec, forest.count, KOKKOS_LAMBDA(int i) {
        const bool chosen = graph.density[i] >= min_density && graph.distance[i] >= min_distance;
        forest.spare[i] = chosen || graph.denser[i] < 0 ? i : graph.denser[i];
      });
  flatten(exec, forest);
}

}  // namespace shoal::detail
