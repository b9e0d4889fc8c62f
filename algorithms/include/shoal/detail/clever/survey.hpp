#pragma once

// What a fitness is told of the objects before the search.

#include <bit>
#include <shoal/detail/clever/objects.hpp>
#include <shoal/fitness.hpp>

namespace shoal::detail::climb {

/// The least term, as a share of its bound, that leaves a sum over all objects room in 64 bits.
inline double resolution_for(std::int64_t objects) {
  return std::ldexp(1.0,
                    -std::min(52, 61 - static_cast<int>(std::bit_width(std::uint64_t(objects)))));
}

/// The powers of two that turn terms with these bounds into integers of up to 2 / resolution.
[[nodiscard]] std::vector<double> scales_for(const std::vector<double>& bounds, double resolution);

/// The mean and the greatest of distances. Throws unless all are finite and at least zero.
[[nodiscard]] std::pair<double, double> mean_and_max(const ExecutionSpace& exec,
                                                     const Vector<double>& distances);

inline namespace SHOAL_ABI {

/// The distances from evenly spaced objects to each of some evenly spaced centres.
template <class M>
struct SpacedDistances {
  M metric;
  Coordinates coordinates;
  int objects;
  int first_centre;
  int centre_step;
  double* distances;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const int object = static_cast<int>(i % objects * coordinates.size / objects);
    const int centre = first_centre + static_cast<int>(i / objects) * centre_step;
    distances[i] = distance_of(metric, key_between(metric, coordinates, object, centre));
  }
};

template <class M>
FitnessData survey(const ExecutionSpace& exec, const Objects& objects, const M& metric,
                   const CleverOptions& options) {
  const int size = objects.coordinates.size;
  const auto measure = [&](int sampled, int centres, int first, int step) {
    auto distances = allocate<Vector<double>>(exec, "shoal::clever::survey", sampled * centres);
    Kokkos::parallel_for(
        "shoal::clever::survey", range(exec, std::int64_t{sampled} * centres),
        SpacedDistances<M>{metric, objects.coordinates, sampled, first, step, distances.data()});
    return distances;
  };

  const int sampled = std::min(size, 256);
  const int centres = std::min(size, 64);
  const int step = size / centres;
  const std::vector<double> trial = to_vector(exec, measure(sampled, centres, 0, step));
  std::vector<double> totals(centres);
  for (std::size_t i = 0; i < trial.size(); ++i) totals[i / sampled] += trial[i];
  const int centre =
      static_cast<int>(std::min_element(totals.begin(), totals.end()) - totals.begin());

  const auto [mean, max] = mean_and_max(exec, measure(size, 1, centre * step, 0));
  // Twice the greatest would do for a true metric. This also covers the square of one.
  const double bound = std::max(4 * max, objects.max_distance);
  return {exec, size, mean, bound, resolution_for(size), options.regions.has_value()};
}

}  // namespace SHOAL_ABI
}  // namespace shoal::detail::climb
