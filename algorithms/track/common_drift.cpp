#include "common_drift.hpp"

#include <numeric>
#include <shoal/detail/memory.hpp>
#include <shoal/pairwise_distances.hpp>
#include <shoal/spread.hpp>

#include "line_tests.hpp"
#include "overlap.hpp"

namespace shoal::detail {
namespace {

/// Returns the mean distance to the nearest other row, among a sample of the rows.
double spacing_of(const ExecutionSpace& exec, const Cloud& rows) {
  constexpr int most = 256;
  Cloud few;
  for (const std::int64_t i :
       weighted_sample(std::vector<double>(rows.size(), 1), std::min(rows.size(), most))) {
    few.append(rows.point(static_cast<int>(i)), 1);
  }
  const std::size_t count = few.size();
  const Matrix<double> points = upload_rows(exec, "shoal::track::sample", few.points, few.dims);
  const auto squared = allocate<Matrix<double>>(exec, "shoal::track::distances", count, count);
  pairwise_distances(exec, points, points, SquaredEuclidean{}, squared);
  std::vector<double> all = to_vector(exec, squared);
  double sum = 0;
  for (std::size_t i = 0; i < count; ++i) {
    all[i * count + i] = INFINITY;
    sum += std::sqrt(std::ranges::min(std::span(all).subspan(i * count, count)));
  }
  return sum / static_cast<double>(count);
}

/// Logarithms keep the rows of a cluster that only one sample has from outweighing the others.
double log_distances(const ExecutionSpace& exec, const Cloud& points, const Cloud& among) {
  const std::vector<int> nearest = nearest_points(exec, points, among);
  double sum = 0;
  for (int i = 0; i < points.size(); ++i)
    sum += std::log(squared_distance(points.point(i), among.point(nearest[i])));
  return sum;
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Appends the values of the next orthonormal polynomial, unless the times are too few for one.
bool extend_basis(std::vector<std::vector<double>>& basis, const std::vector<double>& times) {
  const auto [first, last] = std::ranges::minmax(times);
  if (first == last) return false;
  std::vector<double> next = basis.back();
  for (std::size_t i = 0; i < next.size(); ++i) next[i] *= (times[i] - first) / (last - first);
  for (const std::vector<double>& earlier : basis) {
    const double share = dot(next, earlier);
    for (std::size_t i = 0; i < next.size(); ++i) next[i] -= share * earlier[i];
  }
  const double length = std::sqrt(dot(next, next));
  if (length < 1e-3) return false;
  for (double& value : next) value /= length;
  basis.push_back(std::move(next));
  return true;
}

}  // namespace

std::vector<double> remove_common_drift(const ExecutionSpace& exec, Cloud& rows,
                                        const std::vector<double>& times) {
  constexpr std::size_t highest_degree = 4;
  constexpr double least_gain = 0.95;
  const auto first = std::ranges::min_element(times) - times.begin();
  const auto last = std::ranges::max_element(times) - times.begin();
  std::vector<std::vector<double>> basis = {
      std::vector<double>(rows.size(), 1 / std::sqrt(rows.size()))};
  Cloud still = rows;
  std::vector<double> drift(rows.dims);
  std::vector<double> removed = drift;
  double spacing = spacing_of(exec, rows);
  while (basis.size() <= highest_degree && extend_basis(basis, times)) {
    const std::vector<double>& term = basis.back();
    std::vector<double> slope(rows.dims);
    for (int i = 0; i < rows.size(); ++i) {
      for (int k = 0; k < rows.dims; ++k) slope[k] += term[i] * still.point(i)[k];
    }
    for (std::size_t n = 0; n < still.points.size(); ++n) {
      still.points[n] -= slope[n % rows.dims] * (term[n / rows.dims] - term[first]);
    }
    for (int k = 0; k < rows.dims; ++k) drift[k] += slope[k] * (term[last] - term[first]);
    if (const double closer = spacing_of(exec, still); closer < least_gain * spacing) {
      spacing = closer;
      rows = still;
      removed = drift;
    }
  }
  return removed;
}

std::vector<double> common_step(const ExecutionSpace& exec, Cloud before, const Cloud& now) {
  constexpr int most = 512;
  const Cloud few = now.thinned(most);
  const double still = log_distances(exec, few, before);
  std::vector<double> step = now.mean();
  std::ranges::transform(step, before.mean(), step.begin(), std::minus{});
  before.shift(step);
  return log_distances(exec, few, before) < still ? step : std::vector<double>(step.size());
}

}  // namespace shoal::detail
