#include "borders.hpp"

namespace shoal::detail {
namespace {

struct BorderJob : AllPairs {
  struct State {
    Least<double> densest;  // of negated densities
    double reach = 0;
    double peak = 0;
    int centre = 0;
  };

  const double* density;
  const double* peak;
  const std::int64_t* centre;
  bool any_cluster;
  double gap;
  double radii;
  int* neighbour;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION State start(std::int64_t i) const {
    return {{}, gap + radii * points.radius[i], peak[i], static_cast<int>(centre[i])};
  }
  KOKKOS_FORCEINLINE_FUNCTION void fold(State& state, int column, Pack<double> squared) const {
    const Pack<double> none = splat(infinity<double>);
    const Pack<double> reach = state.reach + radii * load<double>(points.radius + column);
    const Pack<double> near = squared < reach * reach ? -load<double>(density + column) : none;
    const auto centres = load<std::int64_t>(centre + column);
    state.densest.offer(column, any_cluster
                                    ? (centres != state.centre ? near : none)
                                    : where_ranked_above(near, load<double>(peak + column), centres,
                                                         state.peak, state.centre));
  }
  KOKKOS_FORCEINLINE_FUNCTION void finish(const Worker& worker, std::int64_t i,
                                          const State& state) const {
    const int densest = state.densest.result(worker).column;
    if (worker.leads()) neighbour[i] = densest;
  }
};

}  // namespace

Borders::Borders(const ExecutionSpace& exec, const WeightedPoints& points,
                 const DecisionGraph& graph)
    : exec_(exec),
      points_(points),
      graph_(graph),
      peak_(column_array(exec, "shoal::peaks::peak", points.count)),
      centre_(zeros<Vector<std::int64_t>>(exec, "shoal::peaks::centre", peak_.size())),
      neighbour_(allocate<Vector<int>>(exec, "shoal::peaks::neighbour", points.count)) {}

const int* Borders::find(const Forest& forest, Toward toward, double gap, double radii) const {
  const double* const density = graph_.density;
  double* const peak = peak_.data();
  std::int64_t* const centre = centre_.data();
  Kokkos::parallel_for(
      "shoal::peaks::spread_peaks", range(exec_, points_.count), KOKKOS_LAMBDA(std::int64_t i) {
        centre[i] = forest.parent[i];
        peak[i] = density[forest.parent[i]];
      });
  fold_all_pairs("shoal::peaks::borders", exec_,
                 BorderJob{{{}, points_},
                           density,
                           peak,
                           centre,
                           toward == Toward::any_cluster,
                           gap,
                           radii,
                           neighbour_.data()});
  return neighbour_.data();
}

}  // namespace shoal::detail
