#include "sample.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "rounding.hpp"
#include "rule.hpp"

namespace shoal::detail {
namespace {

double quantile(std::vector<double> values, double share) {
  const auto nth = values.begin() + static_cast<std::ptrdiff_t>(share * double(values.size()));
  std::ranges::nth_element(values, nth);
  return *nth;
}

/// Estimates how many times each row was copied. A pile is a point whose rows are all equal. If
/// even the light piles hold several rows, the data was copied, unless it consists of a few places
/// that were each seen many times.
double estimate_copies(const std::vector<double>& weights, const std::vector<double>& radii,
                       double tolerance) {
  constexpr std::size_t few_places = 25;
  constexpr std::size_t many = 10;
  std::vector<double> piles;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (radii[i] <= tolerance) piles.push_back(weights[i]);
  }
  const std::size_t enough = std::min(many, weights.size());
  if (piles.size() < enough) return 1;
  constexpr double light_piles = 0.25;
  constexpr double light_points = 0.1;
  const double copies = std::min(quantile(piles, light_piles), quantile(weights, light_points));
  return weights.size() <= few_places && copies >= static_cast<double>(enough) ? 1 : copies;
}

/// Sets each point's observations, and returns their mean. A pile is one observation, unless it is
/// heavy or its rows are equal only through rounding, which a neighbour at the next step reveals.
double count_observations(const ExecutionSpace& exec, const PeaksData& data, double copies,
                          const Rounding& rounding) {
  const WeightedPoints points = data.points;
  const Neighbourhoods near = data.near;
  const double heavy = rule::pile_share * data.means.all_rows;
  Kokkos::parallel_for(
      "shoal::peaks::observations", range(exec, points.count), KOKKOS_LAMBDA(int i) {
        const double rows = Kokkos::max(points.weight[i] / copies, 1.0);
        const bool copied = points.radius[i] <= rounding.tolerance && points.weight[i] < heavy &&
                            near.squared_gap(i, 0) > 2 * rounding.squared_diagonal(points, i);
        points.observations[i] = copied ? 1 : rows / (1 + (rows - 1) / rule::most_observations);
      });
  const std::vector<double> observations = download(exec, points.observations, points.count);
  return std::accumulate(observations.begin(), observations.end(), 0.0) / points.count;
}

/// Returns SampleStatistics::dispersion. Among random rows in d dimensions, the mean of d log(r2 /
/// r1) is one, where r1 and r2 are the distances to the two nearest. Evenly spaced rows have a
/// lower mean, and their counts vary that much less.
double measure_dispersion(const ExecutionSpace& exec, const PeaksData& data) {
  constexpr double least = 0.2;
  const Neighbourhoods near = data.near;
  const int count = data.points.count;
  const int dims = data.points.rows.dims;
  if (near.size < Neighbourhoods::most) return 1;
  Counters* const counters = data.counters;
  run_solo(
      "shoal::peaks::dispersion", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        const auto sum = team.sum<double>(count, [&](int i) {
          const double ratio = near.squared_gap(i, 1) / Kokkos::max(near.squared_gap(i, 0), 1e-300);
          return Kokkos::clamp(dims * Kokkos::log(ratio) / 2, 0.0, 4.0);
        });
        if (team.leads()) counters->dispersion = sum / count;
      });
  const double standard_error = 1 / std::sqrt(count);
  return std::clamp(Counters::read(exec, counters).dispersion + 2 * standard_error, least, 1.0);
}

}  // namespace

SampleStatistics describe_sample(const ExecutionSpace& exec, const PeaksData& data) {
  const int count = data.points.count;
  const double rows = data.means.all_rows;
  const Rounding rounding = find_rounding(exec, data);
  SampleStatistics sample{download(exec, data.points.weight, count)};
  sample.copies = estimate_copies(sample.weights, download(exec, data.points.radius, count),
                                  rounding.tolerance);
  sample.observations_per_point = count_observations(exec, data, sample.copies, rounding);
  undo_rounding(exec, data, rounding);

  const double distinct = sample.distinct_rows = rows / sample.copies;
  // A cluster needs 2% of the distinct rows, clamped to between 2 and 10, and 0.01% of all rows.
  sample.least_rows = std::max(std::clamp(distinct / 50, 2.0, 10.0) * sample.copies, rows / 10'000);
  // The centroids of heavier points are evenly spaced, whatever their rows are.
  constexpr double about_one = 1.1;
  const bool single_rows = sample.observations_per_point <= about_one;
  sample.dispersion = single_rows ? measure_dispersion(exec, data) : 1;
  constexpr int reference_rows = 300;  // the levels of evidence in rule.hpp hold for this many
  constexpr double most_rows = 3000.0;
  sample.chance = sample.dispersion * std::pow(std::min(distinct, most_rows) / reference_rows,
                                               rule::chance_by_observations);
  return sample;
}

}  // namespace shoal::detail
