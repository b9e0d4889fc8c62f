#include "decision_graph.hpp"

#include <shoal/detail/solo_team.hpp>
#include <shoal/random.hpp>

namespace shoal::detail {
namespace {

struct DensityJob : AllPairs {
  using State = Pack<double>;

  double per_squared_cutoff;
  double* density;

  KOKKOS_FORCEINLINE_FUNCTION static State start(std::int64_t /*i*/) { return State{}; }
  KOKKOS_FORCEINLINE_FUNCTION void fold(State& sum, int column, Pack<double> squared) const {
    sum += load<double>(points.weight + column) * exp_of_minus(squared * per_squared_cutoff);
  }
  KOKKOS_FORCEINLINE_FUNCTION void finish(const Worker& worker, std::int64_t i, State sum) const {
    const double total = worker.sum<double>(sum);
    if (worker.leads()) density[i] = total;
  }
};

struct NearestDenserJob : AllPairs {
  struct State {
    Least<double> nearest;
    double density = 0;
    int point = 0;
  };

  DecisionGraph graph;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION State start(std::int64_t i) const {
    return {{}, graph.density[i], static_cast<int>(i)};
  }
  KOKKOS_FORCEINLINE_FUNCTION void fold(State& state, int column, Pack<double> squared) const {
    state.nearest.offer(column,
                        where_ranked_above(squared, load<double>(graph.density + column),
                                           count_from<double>(column), state.density, state.point));
  }
  KOKKOS_FORCEINLINE_FUNCTION void finish(const Worker& worker, std::int64_t i,
                                          const State& state) const {
    const auto nearest = state.nearest.result(worker);
    if (!worker.leads()) return;
    graph.distance[i] = Kokkos::sqrt(nearest.value);
    graph.denser[i] = nearest.column;
  }
};

}  // namespace

double find_cutoff(const ExecutionSpace& exec, const WeightedPoints& points, double quantile) {
  constexpr int exact_points = 1024;
  const int count = points.count;
  const bool exact = count <= exact_points;
  const int pairs = exact ? count * (count - 1) / 2 : 1 << 17;
  const auto keys = allocate<Vector<std::int64_t>>(exec, "shoal::peaks::pair_distances", pairs);
  int zero_pairs = 0;
  Kokkos::parallel_reduce(
      "shoal::peaks::pair_distances", range(exec, pairs),
      KOKKOS_LAMBDA(std::int64_t pair, int& zero) {
        // Steps of 1, 2, ... round a ring reach each pair once.
        const auto ring = static_cast<int>(pair);
        const int i = exact ? ring % count : static_cast<int>(Random(0).bits(pair, 0) % count);
        const int step =
            exact ? ring / count : static_cast<int>(Random(0).bits(pair, 1) % (count - 1));
        const double squared = points.squared_distance(SingleLane{}, i, (i + 1 + step) % count);
        keys(pair) = exact_key(squared);
        zero += squared == 0 ? 1 : 0;
      },
      zero_pairs);
  if (zero_pairs == pairs) return 1;

  const int position =
      zero_pairs + std::max(1, static_cast<int>(std::lround(quantile * (pairs - zero_pairs))));
  const Mailbox<double> cutoff("shoal::peaks::cutoff");
  double* const result = cutoff.slot();
  run_solo(
      "shoal::peaks::select_cutoff", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        const std::int64_t key = team.find_threshold(pairs, keys.data(), position).key;
        if (team.leads()) *result = Kokkos::sqrt(Kokkos::bit_cast<double>(key));
      });
  return cutoff.await(exec);
}

void fill_decision_graph(const ExecutionSpace& exec, const WeightedPoints& points,
                         const DecisionGraph& graph) {
  // Kept finite and above zero, so that neither a zero nor an infinite distance gives a NaN.
  const double scale = std::clamp(1 / graph.cutoff / graph.cutoff, 1e-300, 1e300);
  fold_all_pairs("shoal::peaks::density", exec, DensityJob{{{}, points}, scale, graph.density});
  fold_all_pairs("shoal::peaks::nearest_denser", exec, NearestDenserJob{{{}, points}, graph});
  run_solo(
      "shoal::peaks::distance_of_densest", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        const int densest =
            team.max<int>(points.count, [&](int i) { return graph.denser[i] < 0 ? i : 0; });
        const auto squared = team.max<double>(
            points.count, [&](int i) { return points.squared_distance(SingleLane{}, densest, i); });
        if (team.leads()) graph.distance[densest] = Kokkos::sqrt(squared);
      });
}

}  // namespace shoal::detail
