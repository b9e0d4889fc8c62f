#include "rounding.hpp"

#include <algorithm>
#include <shoal/random.hpp>

#include "decision_graph.hpp"

namespace shoal::detail {
namespace {

constexpr int most_sampled = 256;
constexpr int few_columns = 8;
constexpr std::size_t first_values = 32;

bool all_differ(std::vector<ExactValue> values, double tolerance) {
  std::ranges::sort(values, {}, &ExactValue::value);
  return std::ranges::adjacent_find(values, [&](const ExactValue& a, const ExactValue& b) {
           return b.value - a.value <= tolerance;
         }) == values.end();
}

/// Samples `count` points at even intervals. Each gets a record of its coordinates, their standard
/// deviations, its spacing and its weight.
std::vector<double> sample_records(const ExecutionSpace& exec, const PeaksData& data, int count) {
  const WeightedPoints points = data.points;
  const Neighbourhoods near = data.near;
  const int dims = points.rows.dims;
  const auto records = allocate<Matrix<double>>(exec, "shoal::peaks::sample", count, 2 * dims + 2);
  for_each_worker(
      "shoal::peaks::sample_columns", exec, count, KOKKOS_LAMBDA(const Worker& worker, int s) {
        const auto i = static_cast<int>(std::int64_t{s} * points.count / count);
        worker.each(dims, [&](int k) {
          records(s, k) = points.rows.row(i)[k];
          records(s, dims + k) = Kokkos::sqrt(points.variance.row(i)[k]);
        });
        const double gap = near.size > 0 ? Kokkos::sqrt(near.squared_gap(i, 0)) : 0;
        if (!worker.leads()) return;
        records(s, 2 * dims) = gap + points.radius[i];
        records(s, 2 * dims + 1) = points.weight[i];
      });
  return to_vector(exec, records);
}

void add_variance(const ExecutionSpace& exec, const WeightedPoints& points,
                  const Rounding& rounding) {
  constexpr double uniform_variance = 1.0 / 12;
  Kokkos::parallel_for(
      "shoal::peaks::add_variance", range(exec, points.count), KOKKOS_LAMBDA(int i) {
        double squares = points.squared_radius(i);
        for (int k = 0; k < points.rows.dims; ++k) {
          const double step = rounding.step(k, points.rows.row(i)[k]);
          points.variance.row(i)[k] += uniform_variance * step * step;
          squares += uniform_variance * step * step;
        }
        points.radius[i] = Kokkos::sqrt(squares);
      });
}

bool neighbours_fall_short(const ExecutionSpace& exec, const PeaksData& data,
                           const Rounding& rounding) {
  const WeightedPoints points = data.points;
  const Neighbourhoods near = data.near;
  int short_lists = 0;
  Kokkos::parallel_reduce(
      "shoal::peaks::short_lists", range(exec, points.count),
      KOKKOS_LAMBDA(int i, int& sum) {
        const double farthest = Kokkos::sqrt(near.squared_gap(i, near.size - 1));
        for (int k = 0; k < points.rows.dims; ++k) {
          if (farthest < rounding.step(k, points.rows.row(i)[k])) sum = 1;
        }
      },
      short_lists);
  return short_lists > 0;
}

void list_dithered_neighbours(const ExecutionSpace& exec, const PeaksData& data,
                              const Rounding& rounding) {
  const WeightedPoints points = data.points;
  const int dims = points.rows.dims;
  const PaddedStorage rows(exec, "shoal::peaks::dithered", points.count, dims);
  const PanelStorage<double> panel(exec, "shoal::peaks::dithered_panel", points.count, dims);
  WeightedPoints dithered = points;
  dithered.rows = rows.rows();
  dithered.panel = panel.panel();
  for_each_worker(
      "shoal::peaks::dither", exec, points.count, KOKKOS_LAMBDA(const Worker& worker, int i) {
        worker.each(dims, [&](int k) {
          const double value = points.rows.row(i)[k];
          const bool exact = points.variance.row(i)[k] <= rounding.tolerance * rounding.tolerance;
          const double step = exact ? rounding.step(k, value) : 0;
          dithered.rows.row(i)[k] = value + (step > 0 ? step * (Random(0).uniform(i, k) - 0.5) : 0);
        });
        dithered.panel.set(worker, i, [&](int k) { return dithered.rows.row(i)[k]; });
      });
  list_neighbours(exec, dithered, data.near);
  exec.fence("shoal::peaks::dither");
}

}  // namespace

Rounding find_rounding(const ExecutionSpace& exec, const PeaksData& data) {
  const int count = std::min(data.points.count, most_sampled);
  const int dims = data.points.rows.dims;
  const std::vector<double> records = sample_records(exec, data, count);
  const auto record = [&](int s) { return &records[std::size_t(s) * (2 * dims + 2)]; };

  std::vector<double> spacings(count);
  for (int s = 0; s < count; ++s) spacings[s] = record(s)[std::size_t{2} * dims];
  std::ranges::nth_element(spacings, spacings.begin() + count / 2);
  constexpr double tolerance_per_spacing = 1e-4;
  Rounding rounding{tolerance_per_spacing * spacings[count / 2]};

  std::vector<std::vector<ExactValue>> columns(dims);
  for (int k = 0; k < dims; ++k) {
    for (int s = 0; s < count; ++s) {
      if (record(s)[dims + k] > rounding.tolerance) continue;
      columns[k].push_back({record(s)[k], record(s)[2 * dims + 1]});
      // Among many columns, one whose first values all differ is too finely rounded to matter.
      if (dims > few_columns && columns[k].size() == first_values &&
          all_differ(columns[k], rounding.tolerance)) {
        columns[k].clear();
        break;
      }
    }
  }
  std::vector<int> starts = {0};
  std::vector<RoundingStep> entries;
  for (const std::vector<RoundingStep>& steps :
       find_steps(std::move(columns), rounding.tolerance)) {
    entries.insert(entries.end(), steps.begin(), steps.end());
    starts.push_back(static_cast<int>(entries.size()));
  }
  if (entries.empty()) return rounding;
  return {rounding.tolerance, upload(exec, "shoal::peaks::upload", starts),
          upload(exec, "shoal::peaks::upload", entries)};
}

void undo_rounding(const ExecutionSpace& exec, const PeaksData& data, const Rounding& rounding) {
  if (rounding.entries.size() == 0) return;
  if (neighbours_fall_short(exec, data, rounding)) list_dithered_neighbours(exec, data, rounding);
  add_variance(exec, data.points, rounding);
  exec.fence("shoal::peaks::undo_rounding");
}

}  // namespace shoal::detail
