#include "rounding.hpp"

#include <algorithm>
#include <shoal/random.hpp>

#include "decision_graph.hpp"

namespace shoal::detail {
namespace {

constexpr int most_sampled = 256;

/// Points at even intervals. Each has a record: its coordinates, their deviations, and its spacing.
std::vector<double> sample_records(const ExecutionSpace& exec, const Landscape& land, int count) {
  const WeightedPoints points = land.points;
  const Neighbourhoods near = land.near;
  const int dims = points.rows.dims;
  const auto records = allocate<Matrix<double>>(exec, "shoal::peaks::sample", count, 2 * dims + 1);
  for_each_worker(
      "shoal::peaks::sample_columns", exec, count, KOKKOS_LAMBDA(const Worker& worker, int s) {
        const auto i = static_cast<int>(std::int64_t{s} * points.count / count);
        worker.each(dims, [&](int k) {
          records(s, k) = points.rows.row(i)[k];
          records(s, dims + k) = Kokkos::sqrt(points.variance.row(i)[k]);
        });
        const double gap = near.size > 0 ? Kokkos::sqrt(near.squared_gap(i, 0)) : 0;
        if (worker.leads()) records(s, 2 * dims) = gap + points.radius[i];
      });
  return to_vector(exec, records);
}

/// How the exact values of one column are spaced.
struct Spacing {
  double least = 0;      ///< the smallest gap between two values
  int recurrences = 0;   ///< how many gaps are that small
  bool repeats = false;  ///< whether several points share values

  Spacing(std::vector<double> values, double tolerance) {
    std::ranges::sort(values);
    std::vector<double> gaps;
    for (std::size_t v = 1; v < values.size(); ++v) {
      if (values[v] - values[v - 1] > tolerance) gaps.push_back(values[v] - values[v - 1]);
    }
    if (gaps.empty()) return;
    least = std::ranges::min(gaps);
    recurrences = static_cast<int>(
        std::ranges::count_if(gaps, [&](double gap) { return gap < 1.01 * least; }));
    repeats = values.size() > gaps.size() + 4;
  }
};

void add_variance(const ExecutionSpace& exec, const WeightedPoints& points,
                  const Vector<double>& steps, double squared_steps) {
  constexpr double uniform_variance = 1.0 / 12;
  for_each_worker(
      "shoal::peaks::add_variance", exec, points.count, KOKKOS_LAMBDA(const Worker& worker, int i) {
        worker.each(points.rows.dims, [&](int k) {
          points.variance.row(i)[k] += uniform_variance * steps(k) * steps(k);
        });
        if (!worker.leads()) return;
        points.radius[i] =
            Kokkos::sqrt(points.squared_radius(i) + uniform_variance * squared_steps);
      });
}

bool neighbours_fall_short(const ExecutionSpace& exec, const Landscape& land, double step) {
  const Neighbourhoods near = land.near;
  int short_lists = 0;
  Kokkos::parallel_reduce(
      "shoal::peaks::short_lists", range(exec, land.points.count),
      KOKKOS_LAMBDA(int i, int& sum) {
        sum += near.squared_gap(i, near.size - 1) < step * step ? 1 : 0;
      },
      short_lists);
  return short_lists > 0;
}

void list_dithered_neighbours(const ExecutionSpace& exec, const Landscape& land,
                              const Vector<double>& steps, double tolerance) {
  const WeightedPoints points = land.points;
  const int dims = points.rows.dims;
  const PaddedStorage rows(exec, "shoal::peaks::dithered", points.count, dims);
  const PanelStorage<double> panel(exec, "shoal::peaks::dithered_panel", points.count, dims);
  WeightedPoints dithered = points;
  dithered.rows = rows.rows();
  dithered.panel = panel.panel();
  for_each_worker(
      "shoal::peaks::dither", exec, points.count, KOKKOS_LAMBDA(const Worker& worker, int i) {
        worker.each(dims, [&](int k) {
          const bool exact = steps(k) > 0 && points.variance.row(i)[k] <= tolerance * tolerance;
          const double shift = exact ? steps(k) * (Random(0).uniform(i, k) - 0.5) : 0;
          dithered.rows.row(i)[k] = points.rows.row(i)[k] + shift;
        });
        dithered.panel.set(worker, i, [&](int k) { return dithered.rows.row(i)[k]; });
      });
  list_neighbours(exec, dithered, land.near);
  exec.fence("shoal::peaks::dither");
}

}  // namespace

Rounding find_rounding(const ExecutionSpace& exec, const Landscape& land) {
  const int count = std::min(land.points.count, most_sampled);
  const int dims = land.points.rows.dims;
  const std::vector<double> records = sample_records(exec, land, count);
  const auto record = [&](int s) { return &records[std::size_t(s) * (2 * dims + 1)]; };

  std::vector<double> spacings(count);
  for (int s = 0; s < count; ++s) spacings[s] = record(s)[std::size_t{2} * dims];
  std::ranges::nth_element(spacings, spacings.begin() + count / 2);
  Rounding rounding{1e-4 * spacings[count / 2]};

  std::vector<Spacing> columns;
  for (int k = 0; k < dims; ++k) {
    std::vector<double> exact;
    for (int s = 0; s < count; ++s) {
      if (record(s)[dims + k] <= rounding.tolerance) exact.push_back(record(s)[k]);
    }
    columns.emplace_back(std::move(exact), rounding.tolerance);
  }
  // One gap could be the space between two clusters. A step is a gap that is seen three times: in
  // its own column, or, as in a table of flags, in that and the other columns that repeat.
  const auto repeating = std::ranges::count_if(columns, &Spacing::repeats);
  for (const Spacing& column : columns) {
    const bool rounded = column.recurrences + (column.repeats ? repeating : 0) >= 3;
    rounding.steps.push_back(rounded ? column.least : 0);
  }
  return rounding;
}

void undo_rounding(const ExecutionSpace& exec, const Landscape& land, const Rounding& rounding) {
  const double widest = std::ranges::max(rounding.steps);
  if (widest == 0) return;
  const auto steps = allocate<Vector<double>>(exec, "shoal::peaks::steps", rounding.steps.size());
  from_vector(exec, steps, rounding.steps);
  if (neighbours_fall_short(exec, land, widest)) {
    list_dithered_neighbours(exec, land, steps, rounding.tolerance);
  }
  double squared_steps = 0;
  for (const double step : rounding.steps) squared_steps += step * step;
  add_variance(exec, land.points, steps, squared_steps);
  exec.fence("shoal::peaks::undo_rounding");
}

}  // namespace shoal::detail
