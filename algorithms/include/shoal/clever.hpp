#pragma once

#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <shoal/detail/clever/engine.hpp>
#include <shoal/fitnesses.hpp>

namespace shoal {

struct CleverResult : CleverModel {
  Vector<int> labels;  ///< for each object of this rank, its index into `regions`
};

/// Wraps a square View in which row r holds the distances from object r, as a representative, to
/// all objects.
template <PointView V>
struct DistanceMatrix {
  V view;
};
template <PointView V>
DistanceMatrix(V) -> DistanceMatrix<V>;

namespace detail::climb {

template <class M, class F>
CleverResult run(const ExecutionSpace& exec, const Objects& objects, const M& metric, F& fitness,
                 const CleverOptions& options, const CleverControl& control) {
  const Kokkos::Profiling::ScopedRegion region("shoal::clever");
  options.validate();
  Engine<M, F> engine(
      exec, objects, metric, fitness, options,
      weights_of(exec, objects.coordinates.size, objects.shard.ranks(), control.weights));
  CleverResult result{search(engine, options, control), engine.selector().labels()};
  result.regions = engine.regions();
  return result;
}

/// Calls run(). The library has it compiled for each built-in fitness, so that callers compile
/// fast.
template <class F>
CleverResult run_compiled(const ExecutionSpace& exec, const Objects& objects,
                          const AnyMetric& metric, F& fitness, const CleverOptions& options,
                          const CleverControl& control);

template <class M, class F>
CleverResult dispatch(const ExecutionSpace& exec, const Objects& objects, const M& metric,
                      F& fitness, const CleverOptions& options, const CleverControl& control) {
  if constexpr (BuiltInMetric<M> && BuiltInFitness<F>) {
    return run_compiled(exec, objects, AnyMetric(metric), fitness, options, control);
  } else {
    return run(exec, objects, metric, fitness, options, control);
  }
}

template <class M>
struct LabelPoints {
  M metric;
  Coordinates points;
  Solution solution;
  Vector<int> labels;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    double key = 0;
    int mark = 0;
    NearestTwo(metric, solution, Edit{}, [&](int k) {
      return points(static_cast<int>(i), k);
    }).take(key, mark);
    labels(i) = index_at(mark);
  }
};

}  // namespace detail::climb

/// Runs CLEVER, which seeks the representatives whose regions have the greatest total reward, by
/// randomized hill climbing. An object belongs to the region of its nearest representative, with
/// ties to the lowest row. The points are read in place. `fitness` is left as its prepare() made
/// it.
template <PointView V, Metric M, class F>
requires Fitness<std::remove_reference_t<F>> CleverResult
clever(const ExecutionSpace& exec, const V& points, const M& metric, F&& fitness,
       const CleverOptions& options = {}, const CleverControl& control = {}) {
  return detail::climb::dispatch(
      exec, detail::climb::objects_of(exec, as_points(points), metric, control.ranks), metric,
      fitness, options, control);
}

/// Runs CLEVER on a matrix of distances, which must be whole on each rank.
template <class V, class F>
requires Fitness<std::remove_reference_t<F>> CleverResult
clever(const ExecutionSpace& exec, const DistanceMatrix<V>& distances, F&& fitness,
       const CleverOptions& options = {}, const CleverControl& control = {}) {
  if (!detail::climb::shards_of(control.ranks).alone()) {
    throw InvalidArgument("a matrix of distances must be whole on each rank; spread the runs");
  }
  const detail::climb::GivenDistances metric{detail::climb::Coordinates(as_points(distances.view))};
  return detail::climb::dispatch(exec, detail::climb::objects_of(exec, metric), metric, fitness,
                                 options, control);
}

/// Returns the index of each point's nearest representative, with ties to the lowest, as clever()
/// decides.
template <PointView V, PointView R, Metric M>
Vector<int> assign_regions(const ExecutionSpace& exec, const V& points, const R& representatives,
                           const M& metric) {
  using namespace detail::climb;
  detail::require_dims(points.extent_int(1), representatives.extent_int(1));
  const auto labels = detail::allocate<Vector<int>>(exec, "shoal::labels", points.extent(0));
  if (labels.size() == 0) return labels;
  const Objects objects = objects_of(exec, as_points(points), metric);
  const Objects centres = objects_of(exec, as_points(representatives), metric);
  const Vector<double> panel = panel_of(exec, centres.coordinates);
  const Solution solution{centres.coordinates.size, centres.coordinates.dims, panel.data()};
  Kokkos::parallel_for("shoal::assign_regions", detail::range(exec, objects.coordinates.size),
                       LabelPoints<M>{metric, objects.coordinates, solution, labels});
  exec.fence("shoal::assign_regions");
  return labels;
}

}  // namespace shoal
