#pragma once

// Before the search, these functions measure the objects for a fitness's prepare(), and choose the
// fixed-point scales of its sums.

#include <bit>
#include <shoal/detail/clever/metric_kinds.hpp>
#include <shoal/fitness.hpp>
#include <shoal/scaling.hpp>

namespace shoal::detail::climb {

/// Returns the finest fixed-point step, as a share of a term's bound, with which a sum over this
/// many objects fits in 64 bits.
inline double resolution_for(std::int64_t objects) {
  return std::ldexp(1.0,
                    -std::min(52, 61 - static_cast<int>(std::bit_width(std::uint64_t(objects)))));
}

/// Returns the powers of two that turn terms with these bounds into integers of up to 2 /
/// resolution.
[[nodiscard]] std::vector<double> scales_for(const std::vector<double>& bounds, double resolution);

/// Returns scales_for() a fitness's bounds. Throws on all ranks unless they have the same bounds.
[[nodiscard]] std::vector<double> agreed_scales(const std::vector<double>& bounds,
                                                const FitnessData& data);

/// Returns the moments of each column over the rows of all ranks. They are summed in fixed point,
/// so they do not depend on how the rows are sharded. The values must pass require_usable().
/// With weights, m2 is still the variance times the number of rows.
[[nodiscard]] std::vector<Moments> moments_of(const ExecutionSpace& exec,
                                              const Matrix<const double>& values,
                                              const Communicator& ranks,
                                              const ObjectWeights& weights = {});

/// Checks the weights, which are on the device and may be none, and finds their range.
[[nodiscard]] ObjectWeights weights_of(const ExecutionSpace& exec, std::int64_t objects,
                                       const Communicator& ranks, std::span<const double> weights);

/// Returns what a fitness that takes no distances is told of this many objects of this rank.
[[nodiscard]] FitnessData data_without_distances(const ExecutionSpace& exec, std::int64_t objects,
                                                 const Communicator& ranks,
                                                 std::span<const double> weights);

/// Returns the greatest of a sample of distances that `bound` dwarfs, unless there are few such.
[[nodiscard]] std::optional<double> greatest_dwarfed(const std::vector<double>& sample,
                                                     double bound);

/// Lowers the distances to at most `limit`.
void limit_distances(const ExecutionSpace& exec, const Vector<double>& distances, double limit);

/// Adds the bound on the sum of the weights, if there are any, and makes room for them in the
/// others.
[[nodiscard]] std::vector<double> weighted_bounds(std::vector<double> bounds,
                                                  const ObjectWeights& weights);

/// Takes a distance for each object, and returns the mean and the greatest over all ranks. Throws
/// unless all are finite and at least zero.
[[nodiscard]] std::pair<double, double> mean_and_max(const ExecutionSpace& exec,
                                                     const Objects& objects,
                                                     const Vector<double>& distances);

/// Returns the coordinates of up to `most` evenly spaced rows.
[[nodiscard]] Matrix<double> spaced_points(const ExecutionSpace& exec, const Objects& objects,
                                           int most);

inline namespace SHOAL_ABI {

template <class M>
struct DistancesTo {
  M metric;
  Coordinates objects;
  Coordinates centres;
  double* distances;  ///< for each centre, from each object

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const int centre = centres.size == 1 ? 0 : static_cast<int>(i / objects.size);
    const int object = static_cast<int>(i) - centre * objects.size;
    distances[i] = distance_of(metric, key_between(metric, objects, object, centres, centre));
  }
};

/// Gathers what a fitness is told of the objects, from their distances to one central object.
template <class M>
FitnessData fitness_data_of(const ExecutionSpace& exec, const Objects& objects, const M& metric,
                            const CleverOptions& options, const ObjectWeights& weights = {}) {
  const auto measure = [&](const Coordinates& from, Points<double> to) {
    const std::int64_t count = from.size * to.size;
    auto distances = allocate<Vector<double>>(exec, "shoal::clever::distances_to_centres", count);
    Kokkos::parallel_for("shoal::clever::distances_to_centres", range(exec, count),
                         DistancesTo<M>{metric, from, Coordinates(to), distances.data()});
    return distances;
  };

  // The central object is the candidate with the least total distance from a sample.
  constexpr int sample_size = 256;
  constexpr int candidates = 64;
  const Matrix<double> sample = spaced_points(exec, objects, sample_size);
  const Matrix<double> centres = spaced_points(exec, objects, candidates);
  const std::vector<double> trial =
      to_vector(exec, measure(Coordinates(as_points(sample)), as_points(centres)));
  std::vector<double> totals(centres.extent(0));
  for (std::size_t i = 0; i < trial.size(); ++i) totals[i / sample.extent(0)] += trial[i];
  const std::int64_t centre = std::min_element(totals.begin(), totals.end()) - totals.begin();

  const Vector<double> distances =
      measure(objects.coordinates, as_points(centres).slice(centre, 1));
  auto [mean, max] = mean_and_max(exec, objects, distances);
  // By the triangle inequality, no distance exceeds twice the greatest from one object. Four times
  // also covers the square of a metric.
  const double bound = std::max(4 * max, objects.max_distance);
  const std::optional<double> dwarfed = greatest_dwarfed(trial, bound);
  if (dwarfed) {
    limit_distances(exec, distances, *dwarfed);
    mean = mean_and_max(exec, objects, distances).first;
  }
  if (weights.are_given) {
    mean = moments_of(exec, Matrix<const double>(distances.data(), distances.size(), 1),
                      objects.shard.ranks(), weights)
               .front()
               .mean;
  }
  const Shard& shard = objects.shard;
  return {exec,
          objects.coordinates.size,
          mean,
          bound,
          resolution_for(shard.rows()),
          options.regions.has_value(),
          shard.ranks(),
          shard.rows(),
          weights,
          options.min_size.value_or(1),
          dwarfed ? 0x1p20 * *dwarfed : bound};
}

}  // namespace SHOAL_ABI
}  // namespace shoal::detail::climb
